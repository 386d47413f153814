// Threads by kernel, by place and by state.

/** @param {Core} core */
function statisticsView(core) {
  const parts = core.warps.flatMap((warp) =>
    warp.cohorts.map((cohort) => ({ warp, cohort, threads: laneCount(cohort.lanes) })),
  );
  /** @param {string} title @param {(part: typeof parts[0]) => string} nameOf */
  function tally(title, nameOf) {
    const sums = [...groupBy(parts, nameOf)]
      .map(([name, its]) => ({ name, first: its[0], threads: its.reduce((sum, part) => sum + part.threads, 0) }))
      .sort((a, b) => b.threads - a.threads);
    return card(
      `Threads by ${title.toLowerCase()}`,
      `by-${title.toLowerCase()}`,
      table(
        ['Threads', '', title],
        limited(
          sums,
          50,
          ({ name, first, threads }) =>
            row([
              grouped(threads),
              track((100 * threads) / core.verdict.threads, null),
              threadLink(core, name, threadsOf(first.warp).filter((thread) => thread.cohort === first.cohort)[0]),
            ]),
          wideRow,
        ),
      ),
    );
  }
  return make(
    'div',
    {},
    make(
      'div',
      { class: 'pair' },
      tally('Kernel', (part) => part.warp.block.kernel.kernel ?? '??'),
      tally('State', (part) => core.stateOf(part.cohort)),
    ),
    tally('Place', (part) => core.placeOf(part.cohort)),
  );
}

// The verdict. Its words are those of inspect, and the page adds none.

/** Every view below it counts only the threads that are in the core. @param {Core} core */
function coverageView(core) {
  const { coverage, threads } = core.verdict;
  const amount =
    coverage.original_threads > threads
      ? `This ${coverage.origin} core has only ${grouped(threads)} of ${counted(coverage.original_threads, 'thread')}.`
      : 'Threads may be missing from this core.';
  return (
    !coverage.all_threads &&
    make('p', { class: 'card alarm', id: 'coverage' }, `${amount} No list, map or count on this page has the others.`)
  );
}

/** @param {Core} core @param {string} name */
function verdictView(core, name) {
  const { verdict, about } = core;
  const report = make('div', { id: 'report' }, reportView(core, verdict.report));
  const text = make('pre', { hidden: true, tabindex: 0 }, verdict.text);
  /** @param {string[]} sentences @param {string} style */
  const listed = (sentences, style) => limited(sentences, 5, (sentence) => make('div', { class: style }, sentence));
  return make(
    'header',
    { class: `card verdict ${verdict.verdict === 'no_fault' ? '' : 'failed'}`, id: 'verdict' },
    make('p', { class: 'faint origin', id: 'core-name' }, name),
    make('h1', { tabindex: -1 }, verdict.summary),
    report,
    facts([
      ['Warnings', listed(about.warnings, 'alarm')],
      ['Left out', listed(about.left_out, '')],
    ]),
    make(
      'div',
      { class: 'bar tight' },
      verdict.full_report &&
        verdict.full_report !== verdict.report &&
        toggleButton('Full report', (isOn) =>
          fill(report, reportView(core, isOn ? verdict.full_report : verdict.report)),
        ),
      toggleButton('As text, to paste', (isOn) => text.toggleAttribute('hidden', !isOn)),
    ),
    text,
  );
}

// X, Y and Z of the block and of the thread. Each offers what exists under the axes above it.

/**
 * @template {{index: number[]}} Item
 * @param {Core} core
 * @param {string} name
 * @param {(focus: Thread) => {items: Item[], current: number[], dim: number[]}} situation
 * @param {(item: Item, focus: Thread) => void} choose
 */
function axisSelectors(core, name, situation, choose) {
  const labels = ['X', 'Y', 'Z'].map((letter, axis) => {
    const select = make('select', { id: `${name}-${letter}`.toLowerCase(), 'aria-label': `${name} ${letter}` });
    core.follow(select, (focus) => {
      const { items, current, dim } = situation(focus);
      const byValue = groupBy(
        items.filter((item) => item.index.every((value, i) => i <= axis || value === current[i])),
        (item) => item.index[axis],
      );
      fill(
        select,
        [...byValue.keys()].sort((a, b) => a - b).map((value) => make('option', {}, value)),
      );
      select.value = String(current[axis]);
      select.disabled = dim[axis] <= 1 && byValue.size === 1;
      select.onchange = () => {
        const those = byValue.get(Number(select.value)) ?? [];
        choose(
          those.find((item) => item.index.every((value, i) => i === axis || value === current[i])) ?? those[0],
          focus,
        );
      };
    });
    return make('label', {}, make('span', { class: 'faint' }, ` ${letter} `), select);
  });
  return make('span', { role: 'group', 'aria-label': name }, make('strong', {}, name), labels);
}

/** At that thread, if the block has it. @param {Core} core @param {Block} block @param {number[]} index */
function enterBlock(core, block, index) {
  const threads = threadsOfBlock(block);
  core.choose(threads.find((thread) => compareIndices(thread.index, index) === 0) ?? threads[0]);
}

/** @param {Core} core */
function selectorsView(core) {
  const byKernel = groupBy(core.blocks, (block) => block.kernel);
  const kernels = [...byKernel.keys()];
  const grids = make(
    'select',
    {
      id: 'grid',
      'aria-label': 'Grid',
      onchange: () => enterBlock(core, (byKernel.get(kernels[grids.selectedIndex]) ?? [])[0], [0, 0, 0]),
    },
    kernels.map((kernel) =>
      make('option', {}, `${String(kernel.kernel).slice(0, 40)}, device ${kernel.device} grid ${kernel.grid}`),
    ),
  );
  const status = make('span', { id: 'focus', 'aria-live': 'polite' });
  core.follow(status, ({ warp, lane, cohort }) => {
    grids.selectedIndex = kernels.indexOf(warp.block.kernel);
    fill(
      status,
      make('span', { class: 'faint' }, `SM ${warp.block.sm} warp ${warp.slot} lane ${lane}: `),
      make('span', { class: cohort.fault >= 0 ? 'alarm' : '' }, core.stateOf(cohort)),
    );
  });
  return make(
    'div',
    { class: 'card bar', id: 'selectors' },
    kernels.length > 1 && grids,
    axisSelectors(
      core,
      'Block',
      ({ warp: { block } }) => ({
        items: byKernel.get(block.kernel) ?? [],
        current: block.index,
        dim: block.kernel.grid_dim,
      }),
      (block, focus) => enterBlock(core, block, focus.index),
    ),
    axisSelectors(
      core,
      'Thread',
      ({ warp: { block }, index }) => ({ items: threadsOfBlock(block), current: index, dim: block.kernel.block_dim }),
      (thread) => core.choose(thread),
    ),
    status,
  );
}

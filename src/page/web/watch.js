// Several values side by side, across the block in focus.

/** Watches, then variables from the innermost frame that has them, then registers. @param {Core} core @param {Thread} thread */
function valuesOf(core, thread) {
  const detail = core.detailOf(thread);
  /** @type {Map<string, string>} */
  const values = new Map(core.watches.map((expression, i) => [expression, detail?.watches[i]]));
  for (let frame = 0; frame < detail?.variables.length; frame++) {
    for (const { name, value } of core.variablesOf(thread, frame) ?? []) {
      if (!values.has(name)) values.set(name, value);
    }
  }
  detail?.R.split(' ')
    .filter(Boolean)
    .forEach((/** @type {string} */ word, /** @type {number} */ i) => values.set(`$R${i}`, `0x${word}`));
  return values;
}

/** Undefined unless gdb's notation begins with a number. @param {string | undefined} text */
function numberIn(text) {
  const word = text?.replace(/^@0x\w+: /, '').split(/[ (]/)[0] ?? '';
  const special = new Map([
    ['true', 1],
    ['false', 0],
    ['inf', Infinity],
    ['-inf', -Infinity],
    ['nan', NaN],
    ['-nan', NaN],
  ]);
  return /^-?\d/.test(word) ? Number(word) : special.get(word);
}

/** @param {Core} core @param {string} name @param {Thread[]} threads @param {(string | undefined)[]} texts */
function heatMap(core, name, threads, texts) {
  const numbers = texts.map(numberIn);
  const range = rangeOf(numbers.map((number) => number ?? NaN));
  const [width, height] = threads[0].warp.block.kernel.block_dim;
  const columns = width > 0 && width <= 64 && (height > 1 || width < 32) ? width : 32;
  const cells = threads.map((thread, i) => {
    const number = numbers[i];
    const [x, y, z] = thread.index;
    const linear = ((z * height + y) * width + x) % 4096;
    const isOdd = number !== undefined && !Number.isFinite(number);
    const colour =
      number === undefined ? '' : `background: ${isOdd ? FAULT_COLOUR : `rgb(${heatColour(range.fraction(number))})`}`;
    return make(
      'div',
      {
        class: number === undefined ? 'none' : '',
        title: `thread ${xyz(thread.index)}: ${texts[i] ?? 'no value'}`,
        'aria-current': isSameThread(thread, core.focus),
        style: `grid-area: ${Math.floor(linear / columns) + 1} / ${(linear % columns) + 1}; ${colour}`,
        onclick: () => core.choose(thread),
      },
      isOdd && (Number.isNaN(number) ? 'N' : '∞'),
    );
  });
  /** @param {number} fraction @param {number} extreme */
  const key = (fraction, extreme) =>
    make(
      'span',
      {},
      make('span', { class: 'swatch', style: `background: rgb(${heatColour(fraction)})` }),
      code(texts[numbers.indexOf(extreme)]),
    );
  return make(
    'div',
    {},
    make(
      'div',
      { class: 'bar' },
      make('strong', { class: 'mono' }, name),
      range.low < range.high
        ? [key(0, range.low), key(1, range.high)]
        : range.low === range.high
          ? key(0.5, range.low)
          : make('span', { class: 'faint' }, 'no numbers'),
    ),
    make(
      'div',
      {
        class: 'heat',
        role: 'img',
        'aria-label': `Heat map of ${name}; the table has its values`,
        style: `grid-template-columns: repeat(${columns}, 1fr)`,
      },
      cells,
    ),
  );
}

/** @param {Core} core */
function watchView(core) {
  const [choices, maps, rows] = [make('div', { class: 'bar' }), make('div'), make('div')];
  /** @type {Set<string> | undefined} */
  let chosen;
  /** @type {Block | undefined} */
  let offeredFor;

  /** @param {Thread} focus */
  function show(focus) {
    const { block } = focus.warp;
    const threads = threadsOfBlock(block);
    const values = threads.map((thread) => valuesOf(core, thread));
    const names = [...new Set(values.flatMap((one) => [...one.keys()]))];
    /** @param {string} name */
    const varies = (name) =>
      new Set(values.map((one) => numberIn(one.get(name))).filter((number) => number !== undefined)).size > 1;
    const named = names.filter((name) => !name.startsWith('$'));
    const usual = named.length ? named : names;
    const picked = (chosen ??= new Set(
      core.watches.length ? core.watches : [...new Set([...usual.filter(varies), ...usual])].slice(0, 3),
    ));
    if (offeredFor !== block) {
      /** @param {string} name */
      const box = (name) =>
        make(
          'label',
          { class: 'mono' },
          make('input', {
            type: 'checkbox',
            value: name,
            checked: picked.has(name),
            onchange() {
              if (!picked.delete(name)) picked.add(name);
              show(core.focus ?? focus);
            },
          }),
          name,
        );
      const byKind = groupBy(names, (name) => /^\$R\d+$/.test(name) && !core.watches.includes(name));
      fill(
        choices,
        byKind.get(false)?.map(box),
        byKind.has(true) && disclosure('Registers', () => make('div', { class: 'bar' }, byKind.get(true)?.map(box))),
        threads.some((thread) => !core.detailOf(thread)) && remark(`Some or all of this block: ${LEFT_OUT}`),
      );
    }
    offeredFor = block;
    const shown = names.filter((name) => picked.has(name));
    const [hadFocus, scrolled] = [rows.contains(document.activeElement), rows.firstElementChild?.scrollTop ?? 0];
    fill(
      maps,
      shown.map((name) =>
        heatMap(
          core,
          name,
          threads,
          values.map((one) => one.get(name)),
        ),
      ),
    );
    fill(
      rows,
      table(
        ['Thread', ...shown],
        threads.map((thread, i) =>
          row(
            [
              [
                link(xyz(thread.index), () => core.choose(thread)),
                thread.cohort.group < 0 && make('span', { class: 'alarm' }, ' ✕'),
              ],
              ...shown.map((name) => code(values[i].get(name))),
            ],
            isSameThread(thread, focus) ? 'here' : '',
          ),
        ),
      ),
    );
    rows.firstElementChild?.scrollTo(0, scrolled);
    if (hadFocus) /** @type {HTMLElement | null} */ (rows.querySelector('.here button'))?.focus();
  }

  core.follow(show);
  return make(
    'div',
    {},
    card(
      'Values to watch',
      'watch-choices',
      choices,
      remark('Each name is that of the innermost frame that has it. report --watch adds expressions.'),
    ),
    make(
      'div',
      { class: 'pair' },
      card('Heat maps of the block', 'heat-maps', maps),
      card('By thread', 'watch-table', rows),
    ),
  );
}

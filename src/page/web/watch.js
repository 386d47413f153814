// Several values side by side, across the grid and across the block in focus.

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
  for (const [i, word] of (detail?.R ? detail.R.split(' ') : []).entries()) {
    if (!values.has(`$R${i}`)) values.set(`$R${i}`, `0x${word}`);
  }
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

/**
 * One square of a heat map. Its texts are one value, or a block's extremes.
 * @typedef {{at: number, name: string, texts: (string | null | undefined)[], isOdd: boolean, isChosen: boolean, choose: () => void}} Square
 */

/** @param {Square} square @param {ReturnType<typeof rangeOf>} range @param {number} columns */
function heatSquare({ at, name, texts, isOdd, isChosen, choose }, range, columns) {
  const numbers = texts.flatMap((text) => numberIn(text ?? undefined) ?? []);
  const special = numbers.find((number) => !Number.isFinite(number));
  const colours = numbers.map((number) =>
    special === undefined ? `rgb(${heatColour(range.fraction(number))})` : FAULT_COLOUR,
  );
  const background = new Set(colours).size > 1 ? `linear-gradient(to right, ${colours})` : colours[0];
  return make(
    'div',
    {
      class: `${background ? '' : 'none'} ${isOdd ? 'odd' : ''}`,
      title: `${name}: ${[...new Set(texts.filter(Boolean))].join(' to ') || 'no value here'}`,
      'aria-current': isChosen,
      style: `grid-area: ${Math.floor(at / columns) + 1} / ${(at % columns) + 1}; ${background ? `background: ${background}` : ''}`,
      onclick: choose,
    },
    special === undefined ? isOdd && '!' : Number.isNaN(special) ? 'N' : '∞',
  );
}

/** @param {string} title @param {string} kind @param {Square[]} squares @param {number} columns */
function heatMap(title, kind, squares, columns) {
  const texts = squares.flatMap((square) => square.texts);
  const numbers = texts.map((text) => numberIn(text ?? undefined) ?? NaN);
  const range = rangeOf(numbers);
  /** @param {number} extreme */
  const key = (extreme) =>
    make(
      'span',
      {},
      make('span', { class: 'swatch', style: `background: rgb(${heatColour(range.fraction(extreme))})` }),
      code(texts[numbers.indexOf(extreme)]),
    );
  return make(
    'div',
    { class: kind },
    make(
      'div',
      { class: 'bar' },
      make('span', { class: 'faint' }, title),
      range.low <= range.high
        ? [...new Set([range.low, range.high])].map(key)
        : make('span', { class: 'faint' }, 'no numbers'),
    ),
    make(
      'div',
      {
        class: 'heat',
        role: 'img',
        'aria-label': `Heat map. ${title}`,
        style: `grid-template-columns: repeat(${columns}, minmax(0, 28px))`,
      },
      squares.map((square) => heatSquare(square, range, columns)),
    ),
  );
}

/** @param {Core} core @param {Thread} focus @param {Thread[]} threads @param {(string | undefined)[]} texts */
function blockMap(core, focus, threads, texts) {
  const { kernel, index } = focus.warp.block;
  const [width, height] = kernel.block_dim;
  const squares = threads.map((thread, i) => ({
    at: ((thread.index[2] * height + thread.index[1]) * width + thread.index[0]) % 4096,
    name: `thread ${xyz(thread.index)}`,
    texts: [texts[i]],
    isOdd: false,
    isChosen: isSameThread(thread, focus),
    choose: () => core.choose(thread),
  }));
  const columns = width > 0 && width <= 64 && (height > 1 || width < 32) ? width : 32;
  return heatMap(`Threads of block ${xyz(index)}`, 'in-block', squares, columns);
}

/** As a row of page/grid_watch.c, from those threads that the page has. @param {(string | undefined)[]} texts */
function extremesOf(texts) {
  const numbers = texts.map(numberIn);
  const { low, high } = rangeOf(numbers.map((number) => number ?? NaN));
  const special = numbers.findIndex((number) => number !== undefined && !Number.isFinite(number));
  return [
    ...(low <= high ? [low, high].map((number) => texts[numbers.indexOf(number)]) : [null, null]),
    texts[special],
    0,
  ];
}

/** @param {Core} core @param {Thread} focus @param {(block: Block) => any[]} extremesIn @param {boolean} isWhole */
function gridMap(core, focus, extremesIn, isWhole) {
  const blocks = core.blocks.filter((block) => block.kernel === focus.warp.block.kernel);
  const squares = blocks.map((block, at) => {
    const [low, high, special, isOdd] = extremesIn(block);
    return {
      at,
      name: `block ${xyz(block.index)}`,
      texts: [low, high, special],
      isOdd: isOdd === 1,
      isChosen: block === focus.warp.block,
      choose: () => enterBlock(core, block, focus.index),
    };
  });
  const held = isWhole
    ? blocks.length
    : blocks.filter((block) => block.warps.every((warp) => core.details.has(warp.number))).length;
  const title = `Blocks of the grid${held < blocks.length ? `; the page has this value for ${grouped(held)} of ${grouped(blocks.length)}` : ''}`;
  return heatMap(title, 'in-grid', squares, blocks.length > 256 ? 48 : 32);
}

/** Each thread's values are gathered once. @param {Core} core */
function valuesByBlock(core) {
  /** @type {Map<Block, Map<string, string>[]>} */
  const gathered = new Map();
  return (/** @type {Block} */ block) => {
    const values = gathered.get(block) ?? threadsOfBlock(block).map((thread) => valuesOf(core, thread));
    gathered.set(block, values);
    return values;
  };
}

/** Those that were asked for, or else the three that have the most to show. @param {Core} core @param {string[]} names @param {Map<string, Json>} everywhere @param {Map<string, string>[]} values */
function usualWatches(core, names, everywhere, values) {
  /** @param {string} name */
  function interest(name) {
    /** @type {any[][]} */
    const blocks = everywhere.get(name)?.blocks ?? [];
    const texts = [...blocks.flatMap((block) => block.slice(1, 3)), ...values.map((one) => one.get(name))];
    const distinct = new Set(texts.map((text) => numberIn(text ?? undefined)).filter((number) => number !== undefined))
      .size;
    const differsByBlock = new Set(blocks.filter((block) => block[1]).map((block) => block[1] + block[2])).size > 1;
    return Math.min(distinct, 2) + Number(differsByBlock) + 2 * Number(blocks.some((block) => block[3] || block[4]));
  }
  const named = names.filter((name) => !name.startsWith('$'));
  const ranked = (named.length ? named : names)
    .map((name) => ({ name, rank: interest(name) }))
    .sort((a, b) => b.rank - a.rank);
  return core.watches.length ? core.watches : ranked.slice(0, 3).map(({ name }) => name);
}

/** @param {Core} core @param {string[]} names @param {string[]} picked */
function watchChoices(core, names, picked) {
  /** @param {string} name */
  function box(name) {
    const toggled = picked.includes(name) ? picked.filter((other) => other !== name) : [...picked, name];
    const onchange = () => router.go({ watch: toggled.join('\n') });
    return make(
      'label',
      { class: 'mono' },
      make('input', { type: 'checkbox', value: name, checked: picked.includes(name), onchange }),
      name,
    );
  }
  const byKind = groupBy(names, (name) => /^\$R\d+$/.test(name) && !core.watches.includes(name));
  const registers = byKind.get(true) ?? [];
  const isOpen = !byKind.has(false) || registers.some((name) => picked.includes(name));
  return [
    make('div', { class: 'bar' }, byKind.get(false)?.map(box)),
    registers.length > 0 &&
      make(
        'details',
        { open: isOpen },
        make('summary', {}, 'Registers'),
        make('div', { class: 'bar' }, registers.map(box)),
      ),
  ];
}

/** @param {Core} core @param {Thread} focus @param {string[]} names @param {Map<string, string>[]} values */
function watchTable(core, focus, names, values) {
  const rows = threadsOfBlock(focus.warp.block).map((thread, i) => {
    const { fault } = thread.cohort;
    const cells = [
      [
        threadLink(core, xyz(thread.index), thread),
        fault >= 0 && make('span', { class: 'alarm' }, ` ${core.faultSign(fault)}`),
      ],
      ...names.map((name) => code(values[i].get(name))),
    ];
    const element = row(cells);
    element.setAttribute('aria-current', String(isSameThread(thread, focus)));
    return element;
  });
  return table(['Thread', ...names], rows, 'numbers');
}

/** @param {Core} core */
function watchView(core) {
  const [choices, maps, rows] = [roving(make('div')), make('div', { id: 'heat-maps' }), make('div')];
  /** @type {Map<string, Json>} */
  const everywhere = new Map(core.read('grid').watches.map((/** @type {Json} */ watch) => [watch.name, watch]));
  const valuesIn = valuesByBlock(core);

  /** @param {Thread} focus @param {string} name */
  function watchCard(focus, name) {
    const watch = everywhere.get(name);
    const heading = make('h3', { class: 'mono' }, name);
    if (watch?.problem)
      return make('section', { class: 'card' }, heading, make('p', { class: 'alarm' }, watch.problem));
    /** @param {Block} block */
    const textsIn = (block) =>
      block.warps.some((warp) => core.details.has(warp.number)) ? valuesIn(block).map((one) => one.get(name)) : [];
    const rowsByBlock = new Map(watch?.blocks.map((/** @type {any[]} */ [number, ...extremes]) => [number, extremes]));
    const { block } = focus.warp;
    return make(
      'section',
      { class: 'card' },
      !watch && heading,
      watch && reportView(core, watch.report),
      gridMap(
        core,
        focus,
        (one) => (watch ? (rowsByBlock.get(one.number) ?? []) : extremesOf(textsIn(one))),
        Boolean(watch),
      ),
      textsIn(block).length > 0 && blockMap(core, focus, threadsOfBlock(block), textsIn(block)),
    );
  }

  const view = make(
    'div',
    {},
    card(
      'Values to watch',
      'watch-choices',
      choices,
      remark('Each name is that of the innermost frame that has it. report --watch adds expressions.'),
    ),
    make('div', { class: 'columns' }, maps, card('Threads of this block', 'watch-table', rows)),
  );
  core.follow(view, (focus) => {
    const { block } = focus.warp;
    const values = valuesIn(block);
    // The first thread's block is always in the page, so what is offered does not come and go with the focus.
    const usual = valuesIn((core.first ?? focus).warp.block);
    /** @param {Map<string, string>[]} threads */
    const namesIn = (threads) => [
      ...new Set([...core.watches, ...everywhere.keys(), ...threads.flatMap((one) => [...one.keys()])]),
    ];
    const picked =
      router.route.watch?.split('\n').filter(Boolean) ?? usualWatches(core, namesIn(usual), everywhere, usual);
    const names = namesIn([...usual, ...values]);
    const shown = names.filter((name) => picked.includes(name));
    const list = watchTable(core, focus, shown, values);
    refill(choices, watchChoices(core, names, picked));
    fill(maps, shown.length ? shown.map((name) => watchCard(focus, name)) : remark('No value is chosen.'));
    refill(
      rows,
      threadsOfBlock(block).some((thread) => !core.detailOf(thread)) &&
        remark(`Some or all of this block: ${LEFT_OUT}`),
      list,
    );
    bringIntoBox(list, list.querySelector('[aria-current="true"]'));
  });
  return view;
}

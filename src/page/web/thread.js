// The call stack, source, variables, instructions and registers of the thread in focus.

const LEFT_OUT =
  'Left out, to keep the page small. The core has it; the legend of the map leads to threads that are here.';

/** @param {Core} core @param {Thread} focus @param {HTMLElement} pane */
function showStack(core, focus, pane) {
  const hadFocus = pane.contains(document.activeElement);
  const rows = core
    .framesOf(focus.cohort)
    .slice(0, 2000)
    .map((frame, i) =>
      make(
        'button',
        { class: 'row mono', 'aria-current': i === core.frame, onclick: () => core.choose(focus, i) },
        `#${i} `,
        make('strong', {}, frame.function),
        ` ${frame.position}`,
        make('span', { class: 'faint' }, frame.inlined ? ' (inlined)' : ''),
      ),
    );
  fill(pane, rows);
  if (hadFocus) rows[core.frame].focus();
}

/** @param {Core} core @param {Json} frame */
function sourceLines(core, frame) {
  const lines = core.code.sources[frame.source];
  if (!lines)
    return remark(
      frame.line
        ? `The text of ${frame.position} is not in this page; report --source-dir finds it.`
        : 'This code has no source lines; the verdict says how to get them.',
    );
  const numbers = Array.from({ length: 15 }, (_, i) => frame.line - 7 + i).filter((number) => number in lines);
  return [
    lines.mark && make('p', { class: 'alarm' }, `(${lines.mark})`),
    make(
      'div',
      { class: 'listing', tabindex: 0 },
      numbers.map((number) =>
        make(
          'div',
          { class: number === frame.line ? 'here' : '' },
          make('span', { class: 'faint' }, `${number === frame.line ? '▶' : ' '}${String(number).padStart(5)}  `),
          lines[number],
        ),
      ),
    ),
  ];
}

/** @param {Core} core @param {Json} frame @param {Thread | null} focus */
function instructionLines(core, frame, focus) {
  const texts = core.code.functions[frame.code];
  if (!texts) return remark(frame.offset === null ? 'This PC is in no image.' : LEFT_OUT);
  /** @type {Json[]} */
  const faults = !focus || focus.cohort.group < 0 ? core.inspect.faults : [];
  const start = BigInt(frame.pc) - BigInt(frame.offset);
  const errors = faults.filter((fault) => fault.error_pc).map((fault) => Number(BigInt(fault.error_pc) - start));
  /** @param {number} offset */
  const isShown = (offset) => [frame.offset, ...errors].some((centre) => Math.abs(offset - centre) <= 7 * 16);
  return make(
    'div',
    { class: 'listing', tabindex: 0 },
    Object.keys(texts)
      .map(Number)
      .filter(isShown)
      .map((offset) => {
        const [isRaised, isHere] = [errors.includes(offset), focus && offset === frame.offset];
        return make(
          'div',
          { class: isRaised ? 'raised' : isHere ? 'here' : '' },
          make(
            'span',
            { class: 'faint' },
            `${isRaised ? '✕' : isHere ? '▶' : ' '} +0x${offset.toString(16).padEnd(6)}`,
          ),
          texts[offset],
          isRaised && make('span', { class: 'alarm' }, '   error PC'),
        );
      }),
  );
}

/** @param {Json} variable */
function variableRow(variable) {
  const value = variable.value ?? `<${variable.state.replace('_', ' ')}>`;
  return row([
    [code(variable.name), variable.shadowed && ' (shadowed)'],
    make('code', { class: value.startsWith('<') ? 'faint' : '' }, value),
    make('code', { class: 'faint' }, variable.type),
  ]);
}

/** @param {Core} core @param {Thread} focus */
function variableTable(core, focus) {
  const variables = core.variablesOf(focus, core.frame);
  if (variables?.length) return table(['Name', 'Value', 'Type'], variables.map(variableRow));
  const given = namedArguments(focus.warp.block.kernel.arguments);
  return [
    remark(variables ? 'This frame has none; variables need a debug build.' : LEFT_OUT),
    given.length > 0 && table(['Kernel argument', 'Value', 'Type'], given.map(variableRow)),
  ];
}

/** @param {Core} core @param {Thread} focus */
function registerGrid(core, focus) {
  const detail = core.detailOf(focus);
  if (!detail) return remark(LEFT_OUT);
  /** @type {Json} */
  const banks = { ...core.details.get(focus.warp.number)?.[0], ...detail };
  /** @param {string} name */
  const cells = (name) =>
    make(
      'div',
      { class: 'registers mono' },
      String(banks[name])
        .split(' ')
        .filter(Boolean)
        .map((word, i) =>
          make(
            'span',
            {},
            make('span', { class: 'faint' }, `${name}${i}`.padEnd(5)),
            name.endsWith('P') ? word : `0x${word.padStart(8, '0')}`,
          ),
        ),
    );
  return [
    banks.R ? cells('R') : remark('They were not dumped.'),
    cells('P'),
    banks.UR && disclosure('Uniform registers', () => [cells('UR'), cells('UP')]),
  ];
}

/** @param {Core} core */
function threadView(core) {
  const [stack, source, variables, instructions, registers] = [
    make('div', { class: 'scroll' }),
    make('div'),
    make('div'),
    make('div'),
    make('div'),
  ];
  const codeCards = [card('Source', 'source', source), card('Disassembly', 'disassembly', instructions)];
  if (!core.focus) {
    const [frame] = core.code.frames;
    if (!frame) return remark('No thread can be shown.');
    fill(source, sourceLines(core, frame));
    fill(instructions, instructionLines(core, frame, null));
    return make('div', { class: 'pair' }, codeCards);
  }
  core.follow((focus) => {
    const frame = core.framesOf(focus.cohort)[core.frame];
    showStack(core, focus, stack);
    fill(source, sourceLines(core, frame));
    fill(variables, variableTable(core, focus));
    fill(instructions, instructionLines(core, frame, focus));
    fill(registers, registerGrid(core, focus));
  });
  return make(
    'div',
    {},
    make('div', { class: 'pair' }, card('Call stack', 'stack', stack), card('Variables', 'variables', variables)),
    make('div', { class: 'pair' }, codeCards),
    card('Registers of the innermost frame', 'registers', registers),
  );
}

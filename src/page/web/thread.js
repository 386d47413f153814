// The call stack, source, variables, instructions and registers of the thread in focus.

const LEFT_OUT =
  'Left out, to keep the page small. The core has it; the links of the verdict lead to threads that are here.';

/** @param {Core} core @param {Scene} scene @param {number} number */
function frameRow(core, scene, number) {
  const frame = frameIn(scene, number);
  const { mark } = scene;
  const isMarked =
    mark && (number < 0 || ((scene.markedAt >= 0 || number === scene.opening) && counterparts(scene, number).marked));
  return make(
    'button',
    { class: 'row mono', 'aria-current': number === core.frame, onclick: () => router.go({ frame: String(number) }) },
    number >= 0 && `#${number} `,
    make('strong', {}, frame.function),
    ` ${frame.position}`,
    frame.inlined && make('span', { class: 'faint' }, ' (inlined)'),
    isMarked && make('span', { class: `sign ${MARKINGS[mark.kind].style}` }, MARKINGS[mark.kind].sign),
  );
}

/** The numbers of the frames, with the middle of each repeat as a list of its own. @param {Scene} scene @param {number} chosen */
function foldedNumbers({ frames, folds }, chosen) {
  /** @param {number} first @param {number} end */
  const span = (first, end) => Array.from({ length: end - first }, (_, i) => first + i);
  /** @type {(number | number[])[][]} */
  const parts = [];
  let at = 0;
  for (const { start, length, times } of folds) {
    const [first, end] = [start + length, start + length * (times - 1)];
    const hasChosen = chosen >= first && chosen < end;
    parts.push(span(at, first), hasChosen ? [span(first, chosen), chosen, span(chosen + 1, end)] : [span(first, end)]);
    at = end;
  }
  return [...parts, span(at, frames.length)].flat().filter((item) => typeof item === 'number' || item.length);
}

/** @param {Core} core @param {Scene} scene */
function stackRows(core, scene) {
  const items = foldedNumbers(scene, core.frame);
  /** @param {number} number */
  const show = (number) => frameRow(core, scene, number);
  /** @param {HTMLElement} more */
  const repeats = (more) => make('div', { class: 'faint fold' }, 'these frames repeat: ', more);
  const rows = limited(items, Math.max(items.indexOf(core.frame), 0) + 200, (item) =>
    typeof item === 'number' ? show(item) : make('div', {}, limited(item, 0, show, repeats)),
  );
  if (!scene.mark || scene.markedAt >= 0) return rows;
  return [
    make('h3', {}, MARKINGS[scene.mark.kind].heading),
    ...scene.mark.frames.map((_, i) => show(-1 - i)),
    make('h3', {}, scene.mark.kind === 'fault' ? 'Ran on, and stopped in' : 'Stopped in'),
    ...rows,
  ];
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

/** @param {Core} core @param {Thread} focus @param {Scene} scene */
function variableTable(core, focus, scene) {
  const { stop } = counterparts(scene, core.frame);
  const variables = stop < 0 ? [] : core.variablesOf(focus, stop);
  const given = namedArguments(focus.warp.block.kernel.arguments);
  if (variables?.length)
    return [
      table(['Name', 'Value', 'Type'], limited(variables, 100, variableRow, wideRow)),
      core.frame < 0 && remark(`As they are where the thread stopped, at ${scene.frames[stop].position}.`),
    ];
  const reason = !scene.frames.some((frame) => frame.has_scope)
    ? 'This code was built without a description of its variables.'
    : stop < 0
      ? 'The thread has since left this call.'
      : variables
        ? 'This frame has no variables.'
        : LEFT_OUT;
  return [
    remark(reason),
    given.length > 0 && table(['Kernel argument', 'Value', 'Type'], limited(given, 100, variableRow, wideRow)),
  ];
}

/** What the thread waits for, or why nothing is marked. @param {Core} core @param {Thread} focus @param {Scene} scene */
function situation(core, focus, scene) {
  const [fault, group] = [core.faults[focus.cohort.fault], core.groups[focus.cohort.group]];
  if (fault)
    return stacked([
      core.faults.length > 1 &&
        make('span', { class: 'alarm' }, `${core.faultSign(focus.cohort.fault)} ${fault.summary}`),
      !scene.mark &&
        'This core has no error PC, so no instruction is blamed. The stack shows where the thread stopped.',
    ]);
  const first = core.find(group.first);
  const isOwn = isSameThread(focus, first);
  return stacked([
    group.wait &&
      first &&
      make(
        'span',
        {},
        isOwn ? 'It' : ['The first of its group, ', threadLink(core, threadText(group.first), first), ','],
        ` ${group.wait}`,
      ),
    group.conclusion && make('span', { class: 'alarm' }, group.conclusion),
  ]);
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
  const stack = roving(make('div', { class: 'scroll' }));
  const [note, source, variables, instructions, lanes, registers] = Array.from({ length: 6 }, () => make('div'));
  const view = make(
    'div',
    {},
    note,
    make('div', { class: 'pair' }, card('Call stack', 'stack', stack), card('Variables', 'variables', variables)),
    make('div', { class: 'pair' }, card('Source', 'source', source), card('Disassembly', 'disassembly', instructions)),
    lanes,
    card('Registers of the innermost frame', 'registers', registers),
  );
  core.follow(view, (focus) => {
    const scene = core.scenes.of(focus.cohort);
    const lines = situation(core, focus, scene);
    const hadFocus = stack.contains(document.activeElement);
    const chosen = /** @type {HTMLElement | null} */ (
      fill(stack, stackRows(core, scene)).querySelector('[aria-current="true"]')
    );
    if (hadFocus) chosen?.focus({ preventScroll: true });
    bringIntoBox(stack, chosen);
    fill(note, lines.length > 0 && make('div', { class: 'card', id: 'situation' }, lines));
    fill(source, sourceLines(core, scene, core.frame));
    fill(variables, variableTable(core, focus, scene));
    fill(instructions, instructionLines(core, scene, core.frame));
    refill(lanes, lanesView(core, core.faults[focus.cohort.fault], 'lanes'));
    fill(registers, registerGrid(core, focus));
  });
  return view;
}

/** Faults that no thread is left to lead to. @param {Core} core */
function exitedFaultsView(core) {
  const exited = [...core.faults.keys()]
    .filter((fault) => !core.faults[fault].focus)
    .map((fault) => ({ fault, scene: core.scenes.of({ stack: -1, fault, mark: -1 }) }))
    .filter(({ scene }) => scene.mark);
  return make(
    'div',
    { id: 'exited' },
    limited(exited, 2, ({ fault, scene }) =>
      card(
        `${core.faultName(fault)}, in a warp that has exited`,
        `exited-${fault}`,
        make(
          'div',
          { class: 'pair' },
          make('div', {}, sourceLines(core, scene, scene.opening)),
          make('div', {}, instructionLines(core, scene, scene.opening)),
        ),
      ),
    ),
  );
}

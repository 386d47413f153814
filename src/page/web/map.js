// The GPU as SMs by warps, coloured by where each warp is.

const GROUP_COLOURS = ['#4c86d9', '#3fae9b', '#c9a53c', '#9575cd', '#7fae4e', '#57b7d6', '#a1887f'];
const OTHER_COLOUR = '#98a0ab';
const FAULT_COLOUR = '#d81e34';

/** @param {Warp} warp */
const groupOfWarp = (warp) => (warp.cohorts.find((one) => one.active) ?? warp.cohorts[0]).group;

/** The numbers of the groups, those that fill most of the map first. @param {Core} core @returns {number[]} */
function rankGroups(core) {
  const warps = groupBy(core.warps, groupOfWarp);
  return [...core.groups.keys()].sort((a, b) => (warps.get(b)?.length ?? 0) - (warps.get(a)?.length ?? 0));
}

/** @param {Warp} warp @param {number[]} ranking */
function warpColour(warp, ranking) {
  return hasFault(warp) ? FAULT_COLOUR : (GROUP_COLOURS[ranking.indexOf(groupOfWarp(warp))] ?? OTHER_COLOUR);
}

/** A fault's box stays large enough to see and to click, however small the cells are. @param {number[]} cell */
function faultBox([x, y, width, height]) {
  const [wide, high] = [Math.max(width, 15), Math.max(height, 15)];
  return [x + (width - wide) / 2, y + (height - high) / 2, wide, high];
}

/** @param {CanvasRenderingContext2D} context @param {number[]} box @param {string} sign */
function drawFault(context, [x, y, width, height], sign) {
  context.fillStyle = FAULT_COLOUR;
  context.fillRect(x, y, width, height);
  context.fillStyle = '#fff';
  context.font = 'bold 12px system-ui, sans-serif';
  [context.textAlign, context.textBaseline] = ['center', 'middle'];
  context.fillText(width < 24 && sign.length > 1 ? sign.slice(1) : sign, x + width / 2, y + height / 2 + 1);
}

/** @param {Core} core @param {Json} device @param {Warp[]} warps @param {number[]} ranking */
function deviceMap(core, device, warps, ranking) {
  const [left, top] = [58, 24];
  const columns = Math.min(
    warps.reduce((most, warp) => Math.max(most, warp.block.sm + 1), device.sms),
    1024,
  );
  const rows = Math.min(
    warps.reduce((most, warp) => Math.max(most, warp.slot + 1), 2),
    64,
  );
  const [width, height] = [
    Math.min(Math.max(Math.floor(800 / columns), 5), 44),
    Math.min(Math.max(Math.floor(260 / rows), 4), 22),
  ];
  /** @param {Warp} warp */
  const cellOf = (warp) => [left + warp.block.sm * width, top + warp.slot * height, width - 1, height - 1];
  /** @param {Warp} warp */
  const boxOf = (warp) => (hasFault(warp) ? faultBox(cellOf(warp)) : cellOf(warp));
  const faulted = warps.filter(hasFault);
  /** What is drawn there: a fault's box covers its neighbours. @param {MouseEvent} event */
  function warpUnder({ offsetX, offsetY }) {
    /** @param {number[]} box */
    const holds = ([x, y, wide, high]) =>
      offsetX >= x && offsetX < x + wide + 1 && offsetY >= y && offsetY < y + high + 1;
    return (
      faulted.find((warp) => holds(cellOf(warp))) ??
      faulted.find((warp) => holds(boxOf(warp))) ??
      warps.find((warp) => holds(cellOf(warp)))
    );
  }
  /** @param {KeyboardEvent} event */
  function step(event) {
    const [across, down] = ARROWS[event.key] ?? [0, 0];
    if (event.altKey) return;
    const from = warps.find((warp) => warp === core.focus?.warp) ?? warps[0];
    /** @param {Warp} warp */
    const ahead = (warp) =>
      across
        ? (warp.block.sm - from.block.sm) * across
        : warp.block.sm === from.block.sm
          ? (warp.slot - from.slot) * down
          : 0;
    const [next] = warps
      .filter((warp) => ahead(warp) > 0)
      .sort((a, b) => ahead(a) - ahead(b) || Math.abs(a.slot - from.slot) - Math.abs(b.slot - from.slot));
    if (across || down) event.preventDefault();
    if (next) core.chooseWarp(next, true);
  }
  const canvas = make('canvas', {
    tabindex: 0,
    role: 'application',
    'aria-label': `Device ${device.device}: SMs across and warps down. Arrow keys choose a warp.`,
    onkeydown: step,
    onclick(event) {
      const warp = warpUnder(event);
      if (warp) core.chooseWarp(warp);
    },
    onmousemove(event) {
      const warp = warpUnder(event);
      canvas.title = warp
        ? `SM ${warp.block.sm} warp ${warp.slot}, block ${xyz(warp.block.index)}: ${core.placeOf(warp.cohorts[0])}`
        : '';
    },
  });
  core.follow(canvas, (focus) => {
    const context = freshContext(canvas, left + columns * width + 34, top + rows * height + 8);
    context.font = '11px system-ui, sans-serif';
    context.fillStyle = themeColour('faint');
    for (let sm = 0; sm < columns; sm += width > 40 ? 1 : 10) context.fillText(`SM ${sm}`, left + sm * width, top - 9);
    for (let slot = 0; slot < rows; slot += height > 14 ? 1 : 8)
      context.fillText(`warp ${slot}`, 0, top + slot * height + Math.max(height - 7, 7));
    context.fillStyle = themeColour('page');
    context.fillRect(left, top, columns * width - 1, rows * height - 1);
    for (const warp of warps) {
      const [x, y] = cellOf(warp);
      context.fillStyle = warpColour(warp, ranking);
      context.fillRect(x, y, width - 1, height - 1);
    }
    context.lineWidth = 2;
    // The first ones go on top, as they do for a click.
    for (const warp of [...faulted].reverse()) drawFault(context, boxOf(warp), core.faultSign(faultsIn([warp])[0]));
    if (!warps.includes(focus.warp)) return;
    const [x, y, wide, high] = boxOf(focus.warp);
    context.strokeStyle = themeColour('ink');
    context.strokeRect(x - 1, y - 1, wide + 2, high + 2);
    if (x < frame.scrollLeft || x + wide > frame.scrollLeft + frame.clientWidth)
      frame.scrollLeft = x - frame.clientWidth / 2;
  });
  const frame = make(
    'div',
    { class: 'wide', tabindex: -1 },
    core.devices.length > 1 && remark(`Device ${device.device}`),
    canvas,
  );
  return frame;
}

/** @param {Core} core */
function mapView(core) {
  const ranking = rankGroups(core);
  const entries = [
    ...core.faults.map((fault, i) => ({
      colour: FAULT_COLOUR,
      sign: core.faults.length > 1 ? i + 1 : '✕',
      text: `${fault.focus ? `${grouped(fault.threads)} at fault` : 'a warp that has exited'}: ${core.faultName(i)}`,
      first: fault.focus,
    })),
    ...ranking.map((number, i) => ({
      colour: GROUP_COLOURS[i] ?? OTHER_COLOUR,
      sign: '',
      text: `${grouped(core.groups[number].threads)} ${core.groups[number].summary}`,
      first: core.groups[number].first,
    })),
  ];
  const legend = limited(entries, GROUP_COLOURS.length + 1, ({ colour, sign, text, first }) =>
    make(
      first ? 'button' : 'div',
      { class: 'row', onclick: () => core.visit(core.find(first)) },
      make('span', { class: 'swatch', style: `background: ${colour}` }, sign),
      text,
    ),
  );
  const byDevice = groupBy(core.warps, (warp) => warp.block.device);
  return card(
    'GPU map',
    'map',
    core.devices
      .filter((device) => byDevice.has(device.device))
      .map((device) => deviceMap(core, device, byDevice.get(device.device) ?? [], ranking)),
    roving(make('div', { class: 'legend' }, legend)),
  );
}

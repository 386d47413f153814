// The GPU as SMs by warps, coloured by where each warp is.

const GROUP_COLOURS = ['#4c86d9', '#3fae9b', '#c9a53c', '#9575cd', '#7fae4e', '#57b7d6', '#a1887f'];
const OTHER_COLOUR = '#98a0ab';
const FAULT_COLOUR = '#d81e34';

/** @param {Warp} warp */
const groupOfWarp = (warp) => (warp.cohorts.find((one) => one.active) ?? warp.cohorts[0]).group;

/** The numbers of the groups, those that fill most of the map first. @param {Core} core @returns {number[]} */
function rankGroups(core) {
  const warps = groupBy(core.warps, groupOfWarp);
  return [...core.inspect.groups.keys()].sort((a, b) => (warps.get(b)?.length ?? 0) - (warps.get(a)?.length ?? 0));
}

/** @param {Warp} warp @param {number[]} ranking */
function warpColour(warp, ranking) {
  return hasFault(warp) ? FAULT_COLOUR : (GROUP_COLOURS[ranking.indexOf(groupOfWarp(warp))] ?? OTHER_COLOUR);
}

/** A cross, in a box that stays visible however small the cells are. @param {CanvasRenderingContext2D} context @param {number[]} cell */
function drawFault(context, [x, y, width, height]) {
  const [centreX, centreY, reach] = [x + width / 2, y + height / 2, Math.max(Math.min(width, height) / 2 - 1, 6)];
  context.fillStyle = FAULT_COLOUR;
  context.fillRect(centreX - reach, centreY - reach, 2 * reach, 2 * reach);
  context.strokeStyle = '#fff';
  context.beginPath();
  for (const side of [-1, 1]) {
    context.moveTo(centreX - reach * 0.55, centreY - side * reach * 0.55);
    context.lineTo(centreX + reach * 0.55, centreY + side * reach * 0.55);
  }
  context.stroke();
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
  /** @param {MouseEvent} event */
  const warpUnder = (event) =>
    warps.find(
      (warp) =>
        warp.block.sm === Math.floor((event.offsetX - left) / width) &&
        warp.slot === Math.floor((event.offsetY - top) / height),
    );
  /** @param {KeyboardEvent} event */
  function step(event) {
    const [across, down] = ARROWS[event.key] ?? [0, 0];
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
    if (next) core.chooseWarp(next);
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
  core.follow((focus) => {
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
    for (const warp of warps.filter(hasFault)) drawFault(context, cellOf(warp));
    const [x, y] = cellOf(focus.warp);
    const margin = hasFault(focus.warp) ? Math.max(7 - height / 2, 0) : 0;
    context.strokeStyle = themeColour('ink');
    if (warps.includes(focus.warp))
      context.strokeRect(x - 1 - margin, y - 1 - margin, width + 1 + 2 * margin, height + 1 + 2 * margin);
  });
  return make('div', { class: 'wide' }, core.devices.length > 1 && remark(`Device ${device.device}`), canvas);
}

/** @param {Core} core */
function mapView(core) {
  /** @param {string} colour @param {string} text @param {Json | null} id */
  const entry = (colour, text, id) =>
    make(
      'button',
      { class: 'row', onclick: () => core.choose(core.find(id)) },
      make('span', { class: 'swatch', style: `background: ${colour}` }, colour === FAULT_COLOUR && '✕'),
      text,
    );
  const ranking = rankGroups(core);
  /** @type {Json[]} */
  const groups = ranking.map((number) => core.inspect.groups[number]);
  const rest = groups.slice(GROUP_COLOURS.length);
  const byDevice = groupBy(core.warps, (warp) => warp.block.device);
  return card(
    'GPU map',
    'map',
    core.devices
      .filter((device) => byDevice.has(device.device))
      .map((device) => deviceMap(core, device, byDevice.get(device.device) ?? [], ranking)),
    make(
      'div',
      { class: 'legend' },
      core.inspect.faults
        .slice(0, 4)
        .map((/** @type {Json} */ fault) =>
          entry(
            FAULT_COLOUR,
            `${grouped(fault.threads)} at fault: ${fault.exception?.name ?? fault.kind}`,
            fault.focus,
          ),
        ),
      groups
        .slice(0, GROUP_COLOURS.length)
        .map((group, i) => entry(GROUP_COLOURS[i], `${grouped(group.threads)} ${group.summary}`, group.first)),
      rest.length > 0 &&
        entry(
          OTHER_COLOUR,
          `${grouped(rest.reduce((sum, group) => sum + group.threads, 0))} at ${counted(rest.length, 'other place')}`,
          rest[0].first,
        ),
    ),
  );
}

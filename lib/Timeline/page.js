// Draws the Chrome trace that the page holds.
"use strict";

const GUTTER = 150, AXIS = 26, FONT = "12px system-ui, sans-serif";
// Each kind of span has a title in the summary, and a color.
const KINDS = {
  load : [ "issue loads", "#9bd3ae" ],
  wait : [ "wait for a slot or a tile", "#f6d9a8" ],
  turn_wait : [ "wait for the turn", "#dcd0f0" ],
  turn_pass : [ "pass the turn", "#a98bd9" ],
  mma_start : [ "start an MMA", "#6fa3e0" ],
  mma_wait : [ "wait for an MMA", "#d5e4f7" ],
  store : [ "store", "#7cc9c4" ],
  item : [ "other", "#eef0f4" ],
  other : [ "other", "#eef0f4" ],
};
// Arithmetic and MMAs take these from the end of the alphabet, so that a name
// keeps its color under another schedule.
const PALETTES = {
  compute : [ "#f59a7b", "#e58fb8", "#f2c94c", "#c9b37e", "#f7b267" ],
  mma : [ "#7fb2f0", "#86cfe3" ],
};

const byId = (id) => document.getElementById(id);
const count = (x) => Math.round(x).toLocaleString("en");
const percent = (part, whole) =>
    `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
const total = (spans) =>
    spans.reduce((sum, span) => sum + span.end - span.begin, 0);

function append(parent, tag, text = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  return child;
}

function readLaunches(events) {
  const launches = new Map();
  for (const {ph, pid, tid, name, cat, ts, dur, id, args} of events) {
    const launch = launches.get(pid), time = Math.round(ts * 1000);
    if (name === "process_name" && ph === "M") {
      const unit = args.interpreted ? "steps" : "cycles";
      launches.set(
          pid,
          {...args, unit, tracks : new Map(), arrows : new Map(), length : 1});
    } else if (ph === "M") {
      launch.tracks.set(tid, {...args, spans : []});
    } else if (ph === "X") {
      const end = time + Math.round(dur * 1000);
      launch.tracks.get(tid).spans.push(
          {...args, name, kind : cat, begin : time, end});
      launch.length = Math.max(launch.length, end);
    } else if (ph === "s") {
      launch.arrows.set(id,
                        {name, from : launch.tracks.get(tid), arrive : time});
    } else {
      Object.assign(launch.arrows.get(id),
                    {to : launch.tracks.get(tid), sync : time});
    }
  }
  return [...launches.values() ].map((launch) => ({
                                       ...launch,
                                       tracks : [...launch.tracks.values() ],
                                       arrows : [...launch.arrows.values() ],
                                     }));
}

function paint(launch) {
  const spans = launch.tracks.flatMap((track) => track.spans), names = {};
  for (const kind in PALETTES) {
    const own = spans.filter((span) => span.kind === kind);
    names[kind] = [...new Set(own.map((span) => span.what)) ].sort().reverse();
  }
  for (const span of spans) {
    const palette = PALETTES[span.kind];
    span.color =
        palette ? palette[names[span.kind].indexOf(span.what) % palette.length]
                : KINDS[span.kind][1];
  }
}

// The summary

/** Returns sorted spans that do not overlap and cover the same time. */
function merge(spans) {
  const merged = [];
  for (const {begin, end} of [...spans].sort((x, y) => x.begin - y.begin)) {
    const last = merged.at(-1);
    if (last && begin <= last.end)
      last.end = Math.max(last.end, end);
    else
      merged.push({begin, end});
  }
  return merged;
}

const measureShared = (xs, ys) =>
    total(merge(xs)) + total(merge(ys)) - total(merge([...xs, ...ys ]));

function tabulate(launch) {
  const roles = launch.tracks.filter((track) => track.row === 0),
        activities = new Map();
  roles.forEach(({spans}, role) => {
    for (const span of spans) {
      const key = KINDS[span.kind]?.[0] ?? span.what;
      if (!activities.has(key))
        activities.set(key, {color : span.color, times : []});
      const {times} = activities.get(key);
      times[role] = (times[role] ?? 0) + span.end - span.begin;
    }
  });
  const table = byId("summary");
  table.replaceChildren();
  const head = append(table, "tr");
  for (const title of ["Time by activity", ...roles.map((role) => role.name)])
    append(head, "th", title);
  const getTime = ([, {times} ]) => times.reduce((x, y) => x + y);
  const rows = [...activities ].sort((x, y) => getTime(y) - getTime(x));
  for (const [name, {color, times}] of rows) {
    const row = append(table, "tr"), title = append(row, "td");
    Object.assign(append(title, "span"), {className : "swatch"})
        .style.background = color;
    title.append(name);
    roles.forEach(({spans}, role) => append(
                      row, "td",
                      role in times ? percent(times[role], total(spans)) : ""));
  }
}

function describeOverlap(launch) {
  const mmasOf = (test) =>
      launch.tracks.filter((x) => x.row > 0 && test(x)).flatMap((x) => x.spans);
  const all = mmasOf(() => true);
  let work = 0, underOwn = 0, underAny = 0;
  for (const {role, spans} of launch.tracks) {
    const arithmetic = spans.filter((span) => span.kind === "compute");
    work += total(arithmetic);
    underOwn +=
        measureShared(arithmetic, mmasOf((track) => track.role === role));
    underAny += measureShared(arithmetic, all);
  }
  byId("overlap").replaceChildren();
  append(byId("overlap"), "b", "Overlap. ");
  byId("overlap").append(
      `An MMA is in flight for ${
          percent(total(merge(all)), launch.length)} of the ` +
      `${count(launch.length)} ${launch.unit}. Of the consumers' arithmetic, ` +
      `${percent(underAny, work)} runs beside some MMA, and ${
          percent(underOwn, work)} beside ` +
      "an MMA of the same consumer.");
}

// The lanes

const canvas = byId("lanes"), pen = canvas.getContext("2d");
const view = {
  launch : null,
  begin : 0,
  length : 1
};
const getScale = () => Math.max(canvas.clientWidth - GUTTER, 1) / view.length;
const toX = (time) => GUTTER + (time - view.begin) * getScale();
const toTime = (x) => view.begin + (x - GUTTER) / getScale();

function layOut() {
  const {tracks} = view.launch;
  const height = (track) => (track.row === 0 ? 1 : 0.6),
        gap = (track) => (track.row === 0 ? 0.6 : 0.06);
  const units =
      tracks.reduce((sum, track) => sum + height(track) + gap(track), 0.2);
  const unit = (canvas.clientHeight - AXIS) / units;
  let y = AXIS - 0.3 * unit;
  for (const track of tracks) {
    track.top = y + gap(track) * unit;
    track.height = height(track) * unit;
    y = track.top + track.height;
  }
}

function drawAxis() {
  const least = 100 / getScale(), power = 10 ** Math.floor(Math.log10(least));
  const step = Math.max(
      1, [ 1, 2, 5, 10 ].find((factor) => factor * power >= least) * power);
  pen.textAlign = "left";
  for (let time = Math.ceil(view.begin / step) * step;
       toX(time) < canvas.clientWidth; time += step) {
    pen.fillStyle = "#e4e8ee";
    pen.fillRect(toX(time), 4, 1, canvas.clientHeight);
    pen.fillStyle = "#5a6575";
    pen.fillText(count(time), toX(time) + 4, AXIS / 2);
  }
}

/** Writes the longest form of a label that fits, across the box or up it. */
function drawLabel(span, left, width, {top, height}) {
  const forms = [
    span.name,
    span.name.replace(/^wait for (a slot for |the )?|^start |^load /, "")
  ];
  const fits = (room) =>
      forms.find((text) => pen.measureText(text).width + 4 <= room);
  const across = fits(width), text = across ?? fits(height);
  if (!text)
    return;
  pen.save();
  pen.translate(left + width / 2, top + height / 2);
  pen.rotate(across ? 0 : -Math.PI / 2);
  pen.fillStyle = "#1c2430";
  pen.textAlign = "center";
  pen.fillText(text, 0, 0);
  pen.restore();
}

function drawTrack(track) {
  for (const span of track.spans) {
    const left = Math.max(toX(span.begin), GUTTER);
    const width = Math.min(toX(span.end), canvas.clientWidth) - left;
    if (width <= 0)
      continue;
    pen.fillStyle = span.color;
    pen.fillRect(left, track.top, width > 4 ? width - 1 : width, track.height);
    if (width >= 13 && span.kind !== "other")
      drawLabel(span, left, width, track);
  }
}

/**
 * Returns the ends of an arrow, which lie on the edges of its lanes that face
 * each other.
 */
function placeArrow({from, to, arrive, sync}) {
  const down = to.top > from.top;
  return [
    toX(arrive), from.top + (down ? from.height : 0), toX(sync),
    to.top + (down ? 0 : to.height)
  ];
}

function drawArrow(arrow, hasLabel) {
  const [x0, y0, x1, y1] = placeArrow(arrow),
                     isBackward = arrow.sync < arrow.arrive;
  pen.strokeStyle = pen.fillStyle = isBackward ? "#c2261d" : "#4b2e83";
  pen.setLineDash(isBackward ? [ 5, 3 ] : []);
  pen.lineWidth = 1.3;
  pen.stroke(new Path2D(`M ${x0} ${y0} L ${x1} ${y1}`));
  pen.save();
  pen.translate(x1, y1);
  pen.rotate(Math.atan2(y1 - y0, x1 - x0));
  pen.fill(new Path2D("M 0 0 L -9 -3.5 L -9 3.5 Z"));
  pen.restore();
  if (!hasLabel)
    return;
  // The label goes in the gap above the lower lane.
  const [x, y] = y1 > y0 ? [ x1, y1 ] : [ x0, y0 ];
  pen.textAlign = "left";
  pen.fillText(arrow.name, x + 6, y - 9);
}

/** Returns the arrows in view, or none if they would hide the lanes. */
function getVisibleArrows() {
  const arrows = view.launch.arrows.filter(
      ({arrive, sync}) => Math.max(arrive, sync) >= view.begin &&
                          Math.min(arrive, sync) <= view.begin + view.length);
  return arrows.length * 12 < canvas.clientWidth ? arrows : [];
}

function draw() {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = FONT;
  pen.textBaseline = "middle";
  layOut();
  drawAxis();
  view.launch.tracks.forEach(drawTrack);
  const arrows = getVisibleArrows();
  for (const arrow of arrows)
    drawArrow(arrow, arrows.length * 70 < canvas.clientWidth);

  pen.clearRect(0, 0, GUTTER, canvas.clientHeight);
  pen.textAlign = "right";
  pen.fillStyle = "#5a6575";
  pen.fillText(view.launch.unit, GUTTER - 10, AXIS / 2);
  for (const {name, row, top, height} of view.launch.tracks.filter(
           (track) => track.row < 2)) {
    pen.font = row === 0 ? `bold ${FONT}` : FONT;
    pen.fillText(row === 0 ? name : "tensor cores", GUTTER - 10,
                 top + height / 2);
  }
}

// Interaction

function show(begin, length) {
  view.length = Math.min(Math.max(length, 10), view.launch.length);
  view.begin = Math.min(Math.max(begin, 0), view.launch.length - view.length);
  byId("tip").hidden = true;
  draw();
}

const pan = (pixels) => show(view.begin + pixels / getScale(), view.length);

function zoom(factor, around = view.begin + view.length / 2) {
  const length = Math.max(view.length / factor, 10);
  show(around - ((around - view.begin) * length) / view.length, length);
}

/** Shows three steps from the middle of the work item that has the most. */
function showSteps() {
  const mmas = view.launch.tracks.find((track) => track.row === 1)?.spans ?? [];
  const last = mmas.reduce(
      (best, span) => (span.tile > best.tile ? span : best), mmas[0]);
  const steps =
      mmas.filter((span) => span.item === last.item && span.what === last.what);
  if (steps.length < 5)
    return show(0, Infinity);
  const first = Math.floor(steps.length / 2) - 2;
  show(steps[first].begin, steps[first + 3].begin - steps[first].begin);
}

function describe(x, y) {
  const {tracks, unit} = view.launch, time = toTime(x);
  const arrow = getVisibleArrows().find((candidate) => {
    const [x0, y0, x1, y1] = placeArrow(candidate);
    const along = ((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) /
                  ((x1 - x0) ** 2 + (y1 - y0) ** 2);
    return along >= 0 && along <= 1 &&
           Math.hypot(x0 + along * (x1 - x0) - x, y0 + along * (y1 - y0) - y) <
               4;
  });
  if (arrow) {
    const late =
        arrow.sync < arrow.arrive
            ? "\nThe arrive was stamped after the sync that it released."
            : "";
    return `${arrow.name}: ${arrow.from.name} to ${arrow.to.name}\n` +
           `arrive at ${count(arrow.arrive)}, sync at ${count(arrow.sync)}${
               late}`;
  }
  const track = tracks.find(({top, height}) => y >= top && y < top + height);
  const span = track?.spans.find(({begin, end}) => time >= begin && time < end);
  return span && `${span.name}, in work item ${span.item}\n${
                     count(span.end - span.begin)} ${unit}, ` +
                     `from ${count(span.begin)} to ${count(span.end)}`;
}

function hover({offsetX, offsetY, clientX, clientY}) {
  const tip = byId("tip"),
        text = offsetX >= GUTTER && describe(offsetX, offsetY);
  tip.hidden = !text;
  tip.textContent = text || "";
  tip.style.left =
      `${Math.min(clientX + 12, innerWidth - tip.offsetWidth - 4)}px`;
  tip.style.top = `${clientY + 16}px`;
}

function listen() {
  const keys = {
    "+" : () => zoom(2),
    "=" : () => zoom(2),
    "-" : () => zoom(0.5),
    0 : () => show(0, Infinity),
    1 : showSteps,
    ArrowLeft : () => pan(-150),
    ArrowRight : () => pan(150),
  };
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !keys[event.key])
      return;
    event.preventDefault();
    keys[event.key]();
  });
  const buttons =
      {"zoom-in" : "+", "zoom-out" : "-", "zoom-all" : 0, "zoom-steps" : 1};
  for (const [id, key] of Object.entries(buttons))
    byId(id).onclick = keys[key];
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels =
        (event.deltaX + event.deltaY) * (event.deltaMode === 0 ? 1 : 30);
    // A pinch on a touchpad arrives so.
    if (event.ctrlKey)
      zoom(2 ** (-pixels / 200), toTime(event.offsetX));
    else
      pan(pixels);
  }, {passive : false});
  canvas.onpointermove = (event) =>
      (event.buttons ? pan(-event.movementX) : hover(event));
  canvas.onpointerleave = () => (byId("tip").hidden = true);
  new ResizeObserver(draw).observe(canvas);
}

function select(launch, warnings) {
  view.launch = launch;
  const interpreted =
      "This was recorded on the interpreter. The order of events is one that the " +
      "GPU allows, but lengths count interpreted ops and say nothing about time.";
  byId("warnings").replaceChildren();
  for (const text of launch.interpreted ? [ interpreted, ...warnings ]
                                        : warnings)
    append(byId("warnings"), "p", text);
  paint(launch);
  tabulate(launch);
  describeOverlap(launch);
  showSteps();
}

function main() {
  const text = byId("trace").textContent,
        {traceEvents, otherData} = JSON.parse(text);
  const launches = readLaunches(traceEvents), choice = byId("launch");
  launches.forEach(({name}, number) =>
                       append(choice, "option", `${number + 1}: ${name}`));
  choice.onchange = () =>
      select(launches[choice.selectedIndex], otherData.warnings);
  choice.onchange();
  byId("save").href =
      URL.createObjectURL(new Blob([ text ], {type : "application/json"}));
  listen();
}

main();

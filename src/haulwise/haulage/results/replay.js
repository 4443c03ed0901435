// A run on the pit map, with a timeline of every truck below it.
function setup(stage, data) {
  const NAMES = 90; // pixels, for the trucks' names beside the timeline
  const row = Math.max(1, Math.min(14, Math.floor(760 / data.trucks.length)));
  const height = row * data.trucks.length + 22;
  const add = (tag, className) => stage.appendChild(Object.assign(document.createElement(tag), { className }));
  const map = new PitMap(add("div", "map"), data.pit, { onPick: () => draw(shown) });
  const [summary, legend] = [add("p", ""), add("p", "legend")];
  const timeline = add("canvas", "timeline").getContext("2d");
  const bars = document.createElement("canvas").getContext("2d");
  let shown = 0, width = 0;

  // How many rows begin at or before `time`.
  function begun(rows, time) {
    let low = 0, high = rows.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (rows[middle][0] <= time) low = middle + 1; else high = middle;
    }
    return low;
  }
  const at = (rows, time) => rows[begun(rows, time) - 1];

  function chargeOf(truck, time) {
    const rows = data.charges[truck].truth, next = Math.min(begun(rows, time), rows.length - 1);
    const [[from, before], [until, after]] = [rows[next - 1], rows[next]];
    return before + (after - before) * Math.min(1, (time - from) / (until - from || 1));
  }

  function whereIs(truck, time) {
    const [start, end, slot, station, from, to, before, after] = at(data.truth[truck], time) || data.truth[truck][0];
    const share = before + (after - before) * Math.min(1, (time - start) / (end - start || 1));
    return { phase: data.slots[slot].name, station: data.stations[station], from, to: to < 0 ? null : to, share };
  }

  function truckAt(truck, time) {
    const [, slot, station, trueUntil] = at(data.heard[truck], time) || [0, -1, -1, 0];
    const seen = { ...whereIs(truck, Math.max(0, Math.min(time, trueUntil - 0.002))), stale: trueUntil < time };
    const real = { name: data.trucks[truck], ...whereIs(truck, time), seen, note: "" };
    if (slot < 0) real.note = "The dispatcher has not heard from it yet.";
    else if (seen.stale) real.note = `The dispatcher last heard that it was ${map.describe(data.slots[slot].name, data.stations[station])}.`;
    if (data.charges[truck]) {
      const charge = chargeOf(truck, time), [, heard] = at(data.charges[truck].heard, time) || [];
      real.note += ` It has ${Math.round(charge)} % left${heard === undefined ? "" : `, and last reported ${Math.round(heard)} %`}.`;
      Object.assign(real, { charge, low: charge < data.charges[truck].low });
    }
    return real;
  }

  function stationAt(station, time) {
    const unit = data.trucks.length + station, [, , state, , place] = at(data.truth[unit], time);
    const down = state === data.down, seenDown = at(data.heard[unit], time)?.[1] === data.down;
    const note = down === seenDown ? "" : `seen as ${down ? "up" : "down"}`;
    return { name: data.stations[station], place, down, stopped: state === data.stopped, note };
  }

  const toX = time => NAMES + (width - NAMES - 12) * Math.min(time, data.end) / data.end;

  function line(pen, from, to, lineWidth) {
    Object.assign(pen, { strokeStyle: "#000", lineWidth });
    pen.beginPath();
    pen.moveTo(...from);
    pen.lineTo(...to);
    pen.stroke();
  }

  function drawBars() {
    width = timeline.canvas.clientWidth || 1100;
    for (const pen of [bars, timeline]) {
      Object.assign(pen.canvas, { width: 2 * width, height: 2 * height });
      pen.scale(2, 2);
    }
    Object.assign(bars, { font: "12px system-ui, sans-serif", textBaseline: "middle" });
    data.trucks.forEach((name, truck) => {
      for (const [start, end, slot] of data.truth[truck]) {
        bars.fillStyle = data.slots[slot].colour;
        bars.fillRect(toX(start), truck * row, toX(end) - toX(start) + 0.3, Math.max(1, row - 1));
      }
      data.charges[truck]?.truth.forEach(([time, percent], k, rows) => {
        const point = (when, level) => [toX(when), (truck + 1 - level / 100) * row - 1];
        if (k > 0 && row > 8) line(bars, point(...rows[k - 1]), point(time, percent), 0.8);
      });
      bars.fillStyle = "#1c2430";
      if (truck % Math.ceil(11 / row) === 0) bars.fillText(name, 0, (truck + 0.5) * row, NAMES - 6);
    });
    bars.textAlign = "right";
    for (let tick = 0; tick <= 6; tick++) {
      bars.fillText(`${+(data.end * tick / 360).toFixed(1)} h`, toX(data.end * tick / 6) + 10, height - 9);
    }
  }

  function draw(time) {
    shown = time;
    const trucks = data.trucks.map((_, truck) => truckAt(truck, time));
    map.show({ trucks, stations: data.stations.map((_, station) => stationAt(station, time)) });
    const stale = trucks.filter(truck => truck.seen.stale).length;
    summary.textContent = `The dispatcher's picture is out of date for ${stale} of ${trucks.length} trucks.`;
    timeline.clearRect(0, 0, width, height);
    timeline.drawImage(bars.canvas, 0, 0, width, height);
    line(timeline, [toX(time), 0], [toX(time), height - 20], 1.5);
    if (map.picked !== null) timeline.strokeRect(0, data.trucks.indexOf(map.picked) * row - 1, width, row + 1);
  }

  const used = new Set(data.trucks.flatMap((_, truck) => data.truth[truck].map(entry => entry[2])));
  for (const slot of [...used].sort((a, b) => a - b)) {
    const key = legend.appendChild(document.createElement("span"));
    key.textContent = data.slots[slot].label;
    key.style.borderColor = data.slots[slot].colour;
  }
  timeline.canvas.onclick = event => {
    const name = data.trucks[Math.floor(event.offsetY / timeline.canvas.clientHeight * height / row)];
    map.pick(name === map.picked ? null : name);
    draw(shown);
  };
  drawBars();
  addEventListener("resize", () => {
    drawBars();
    draw(shown);
  });
  return draw;
}

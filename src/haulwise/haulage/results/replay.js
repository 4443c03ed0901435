function setup(stage, data) {
  const WIDTH = 1100, MAP = 600, MARGIN = 70, NAMES = 90;
  const row = Math.max(3, Math.min(14, Math.floor(720 / data.trucks.length)));
  const height = row * data.trucks.length + 22;
  let followed = -1, shown = 0;

  function canvas(tall) {
    const element = stage.appendChild(document.createElement("canvas")), scale = 2;
    Object.assign(element, { width: WIDTH * scale, height: tall * scale });
    element.style.width = "100%";
    const pen = element.getContext("2d");
    pen.scale(scale, scale);
    pen.font = "12px system-ui, sans-serif";
    pen.textBaseline = "middle";
    return pen;
  }
  const map = canvas(MAP);
  const status = stage.appendChild(document.createElement("p"));
  const legend = stage.appendChild(document.createElement("p"));
  const timeline = canvas(height);

  const spans = [0, 1].map(axis => data.places.reduce(([low, high], p) => [Math.min(low, p[axis]), Math.max(high, p[axis])], [Infinity, -Infinity]));
  const [wide, tall] = spans.map(([low, high]) => high - low || 1e-9);
  const zoom = Math.min((WIDTH - 4 * MARGIN) / wide, (MAP - 2 * MARGIN) / tall);
  const places = data.places.map(([x, y]) => [
    WIDTH / 2 + (x - spans[0][0] - wide / 2) * zoom,
    MAP / 2 - (y - spans[1][0] - tall / 2) * zoom,
  ]);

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

  function drawCharge(truck, { x, y }, time) {
    const percent = chargeOf(truck, time), [, heard] = at(data.charges[truck].heard, time) || [];
    line(map, [x - 9, y + 10], [x + 9, y + 10], "#c9ced6", 4);
    line(map, [x - 9, y + 10], [x - 9 + 0.18 * percent, y + 10], percent < data.charges[truck].low ? "#c62828" : "#2e7d32", 4);
    return ` It has ${Math.round(percent)} % left` + (heard === undefined ? "." : `, and was last heard at ${Math.round(heard)} %.`);
  }

  function whereIs(truck, time) {
    const entry = at(data.truth[truck], time) || data.truth[truck][0];
    const [start, end, slot, station, place, to, from, until] = entry;
    const [x, y] = places[place];
    if (to < 0) {
      const angle = 2.4 * truck, radius = 15 + 4 * (truck % 3);
      return { slot, station, x: x + radius * Math.cos(angle), y: y + radius * Math.sin(angle) };
    }
    const share = from + (until - from) * Math.min(1, (time - start) / (end - start || 1));
    const dx = places[to][0] - x, dy = places[to][1] - y, side = 4 / (Math.hypot(dx, dy) || 1);
    return { slot, station, x: x + share * dx - side * dy, y: y + share * dy + side * dx };
  }

  function line(pen, from, to, colour, width) {
    Object.assign(pen, { strokeStyle: colour, lineWidth: width });
    pen.beginPath();
    pen.moveTo(...from);
    pen.lineTo(...to);
    pen.stroke();
  }

  function circle({ x, y }, radius, fill, stroke) {
    Object.assign(map, { fillStyle: fill, strokeStyle: stroke, lineWidth: 1.2 });
    map.beginPath();
    map.arc(x, y, radius, 0, 2 * Math.PI);
    map.fill();
    map.stroke();
  }

  function label(place, text, colour, lineNumber) {
    const [x, y] = places[place];
    Object.assign(map, { textAlign: "center", fillStyle: colour, strokeStyle: "#fff", lineWidth: 3 });
    const spot = [text, x, y - 30 - 13 * lineNumber];
    map.strokeText(...spot);
    map.fillText(...spot);
  }

  function drawStations(time, trucks) {
    const lines = {};
    data.stations.forEach((name, station) => {
      const unit = data.trucks.length + station, [, , state, , place] = at(data.truth[unit], time);
      const queue = trucks.filter(truck => truck.station === station && data.queues.includes(truck.slot)).length;
      const down = state === data.down, seenDown = at(data.heard[unit], time)?.[1] === data.down;
      const notes = [down && "down", state > data.down && "stopped", down !== seenDown && `seen as ${down ? "up" : "down"}`, queue && `queue ${queue}`];
      const [x, y] = places[place];
      map.fillStyle = down ? "#c62828" : state > data.down ? "#9e9e9e" : station < data.shovels ? "#8d6e00" : station < data.depots ? "#1c2430" : "#17becf";
      map.fillRect(x - 7, y - 7, 14, 14);
      lines[place] = (lines[place] ?? -1) + 1;
      label(place, [name, ...notes.filter(Boolean)].join(" · "), down ? "#c62828" : "#1c2430", lines[place]);
    });
    for (const [name, place] of Object.entries(data.parks)) label(place, name, "#566173", 0);
  }

  function describe({ slot, station }) {
    return data.slots[slot].label.toLowerCase() + (station < 0 ? "" : ` (${data.stations[station]})`);
  }

  function drawMap(time) {
    map.clearRect(0, 0, WIDTH, MAP);
    for (const [from, to] of data.links) line(map, places[from], places[to], "#dde1e7", 3);
    const trucks = data.trucks.map((_, truck) => whereIs(truck, time));
    let stale = 0, detail = "";
    trucks.forEach((real, truck) => {
      const [, slot, station, trueUntil] = at(data.heard[truck], time) || [0, real.slot, -1, 0];
      const believed = whereIs(truck, Math.max(0, Math.min(time, trueUntil - 0.002)));
      map.globalAlpha = followed < 0 || followed === truck ? 1 : 0.15;
      if (trueUntil < time) {
        stale += 1;
        line(map, [real.x, real.y], [believed.x, believed.y], "#c6282855", 1);
      }
      circle(believed, 7, "#0000", trueUntil < time ? "#c62828" : "#566173");
      circle(real, 4.5, data.slots[real.slot].colour, "#1c2430");
      const charge = data.charges[truck] ? drawCharge(truck, real, time) : "";
      if (followed === truck) detail = ` ${data.trucks[truck]} is ${describe(real)}, and is seen as ${describe({ slot, station })}.${charge}`;
    });
    map.globalAlpha = 1;
    drawStations(time, trucks);
    status.textContent = `The picture is out of date for ${stale} of ${trucks.length} trucks.${detail}`;
  }

  const toX = time => NAMES + (WIDTH - NAMES - 12) * Math.min(time, data.end) / data.end;
  const used = new Set();
  data.trucks.forEach((name, truck) => {
    for (const [start, end, slot] of data.truth[truck]) {
      used.add(slot);
      timeline.fillStyle = data.slots[slot].colour;
      timeline.fillRect(toX(start), truck * row, toX(end) - toX(start) + 0.3, row - 1);
    }
    data.charges[truck]?.truth.forEach(([time, percent], k, rows) => {
      const point = (when, level) => [toX(when), (truck + 1 - level / 100) * row - 1];
      if (k > 0 && row > 8) line(timeline, point(...rows[k - 1]), point(time, percent), "#000", 0.8);
    });
    timeline.fillStyle = "#1c2430";
    if (truck % Math.ceil(11 / row) === 0) timeline.fillText(name, 0, (truck + 0.5) * row, NAMES - 6);
  });
  timeline.textAlign = "right";
  for (let tick = 0; tick <= 6; tick++) timeline.fillText(`${Math.round(data.end * tick / 6)} min`, toX(data.end * tick / 6) + 10, height - 9);
  const bars = timeline.getImageData(0, 0, timeline.canvas.width, timeline.canvas.height);
  for (const slot of [...used].sort((a, b) => a - b)) {
    const key = legend.appendChild(document.createElement("span"));
    key.textContent = data.slots[slot].label;
    key.style.cssText = `display:inline-block;margin:2px 12px 2px 0;padding-left:5px;font-size:12px;line-height:1.1;border-left:12px solid ${data.slots[slot].colour}`;
  }
  legend.style.maxWidth = "none";

  function draw(time) {
    shown = time;
    drawMap(time);
    timeline.putImageData(bars, 0, 0);
    line(timeline, [toX(time), 0], [toX(time), height - 20], "#000", 1.5);
    if (followed >= 0) timeline.strokeRect(0, followed * row - 1, WIDTH, row + 1);
  }
  timeline.canvas.onclick = event => {
    const truck = Math.floor(event.offsetY / timeline.canvas.clientHeight * height / row);
    followed = truck === followed || truck >= data.trucks.length ? -1 : truck;
    draw(shown);
  };
  return draw;
}

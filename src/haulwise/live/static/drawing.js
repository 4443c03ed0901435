// The map and the chart. Names go in as text nodes, never as markup.
"use strict";

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function clockTime(seconds, timeStyle = "short") {
  return new Date(1000 * seconds).toLocaleTimeString("en-GB", { timeStyle });
}

class PitMap {
  constructor(svg, pit) {
    const { width, height } = svg.viewBox.baseVal;
    const spans = [0, 1].map((axis) => {
      const values = pit.places.map((place) => place[axis]);
      const [low, high] = [Math.min(...values), Math.max(...values)];
      return { middle: (low + high) / 2, size: high - low || 1 };
    });
    const scale = Math.min((width - 110) / spans[0].size, (height - 70) / spans[1].size);
    this.points = pit.places.map(([x, y]) => [
      width / 2 + scale * (x - spans[0].middle),
      height / 2 - scale * (y - spans[1].middle),
    ]);
    this.neighbours = this.points.map(() => []);
    this.trees = new Map();
    this.units = shape("g", {});
    const roads = pit.links.map(([a, b]) => {
      this.neighbours[a].push(b);
      this.neighbours[b].push(a);
      const [[x1, y1], [x2, y2]] = [this.points[a], this.points[b]];
      return shape("line", { class: "road", x1, y1, x2, y2 });
    });
    svg.replaceChildren(...roads, this.units);
  }

  // The points on the way with the fewest segments, which is enough to draw by.
  way(start, end) {
    if (!this.trees.has(end)) {
      const next = new Map([[end, end]]);
      for (const place of next.keys()) for (const other of this.neighbours[place]) if (!next.has(other)) next.set(other, place);
      this.trees.set(end, next);
    }
    const places = [start];
    while (places.at(-1) !== end) places.push(this.trees.get(end).get(places.at(-1)) ?? end);
    return places.map((place) => this.points[place]);
  }

  along(start, end, share) {
    const way = this.way(start, end);
    const lengths = way.slice(1).map(([x, y], k) => Math.hypot(x - way[k][0], y - way[k][1]));
    let left = share * lengths.reduce((sum, length) => sum + length, 0);
    for (const [k, length] of lengths.entries()) {
      if (left < length) {
        const [dx, dy] = [0, 1].map((axis) => (way[k + 1][axis] - way[k][axis]) / length);
        return [way[k][0] + dx * left + 3 * dy, way[k][1] + dy * left - 3 * dx]; // each keeps to its side
      }
      left -= length;
    }
    return way.at(-1);
  }

  draw(status, dumps) {
    const placeOf = new Map(status.stations.map((station) => [station.name, station.place]));
    const silent = new Set(status.silent.map((each) => each.unit));
    const [parked, labelled] = [new Map(), new Map()];
    const turnAt = (counts, place) => counts.set(place, (counts.get(place) ?? -1) + 1).get(place);
    const stations = status.stations.flatMap((station) => {
      const [x, y] = this.points[station.place];
      const bad = station.down ? " bad" : "";
      const top = y - 13 - 13 * turnAt(labelled, station.place);
      return [
        shape("rect", { class: `station${bad}`, x: x - 7, y: y - 7, width: 14, height: 14, rx: dumps.includes(station.name) ? 7 : 2 }),
        shape("text", { class: bad, x, y: top, "text-anchor": "middle" }, station.name + (station.down ? " (down)" : "")),
      ];
    });
    const trucks = status.trucks.filter((truck) => truck.station !== null).map((truck) => {
      const place = placeOf.get(truck.station);
      let [cx, cy] = this.points[place];
      if (truck.from === null) {
        const turn = turnAt(parked, place);
        [cx, cy] = [cx - 20 + 10 * (turn % 5), cy + 15 + 10 * Math.floor(turn / 5)];
      } else {
        [cx, cy] = this.along(truck.from, place, 0.95 * truck.share);
      }
      const load = dumps.includes(truck.station) ? "full" : "empty";
      const kind = truck.state.startsWith("queuing") ? "queue" : load;
      const charge = truck.charge === null ? "" : `, ${Math.round(truck.charge)} % when last heard`;
      const title = shape("title", {}, `${truck.name}: ${truck.state.replaceAll("_", " ")}, ${truck.station}${charge}`);
      return shape("circle", { class: silent.has(truck.name) ? "silent" : kind, cx, cy, r: 4.5 }, title);
    });
    this.units.replaceChildren(...trucks, ...stations);
  }
}

function drawTrend(svg, status) {
  const { width, height } = svg.viewBox.baseVal;
  const [left, right, top, bottom] = [40, width - 22, 10, height - 24];
  const highest = 1.1 * Math.max(status.latency.alert, ...status.trend.map((point) => point[2] ?? 0));
  const power = 10 ** Math.floor(Math.log10(highest / 5));
  const step = power * [1, 2, 5, 10].find((size) => size * power >= highest / 5);
  const first = Math.min(status.trend[0]?.[0] ?? status.now, status.now - 600);
  const x = (time) => left + ((right - left) * (time - first)) / (status.now - first);
  const y = (minutes) => bottom - ((bottom - top) * minutes) / highest;
  const level = (minutes, kind) => shape("line", { class: kind, x1: left, x2: right, y1: y(minutes), y2: y(minutes) });
  const parts = [];
  for (let k = 0; k * step <= highest; k++) {
    const label = String(+(k * step).toPrecision(3));
    parts.push(level(k * step, "grid"), shape("text", { x: left - 6, y: y(k * step) + 4, "text-anchor": "end" }, label));
  }
  for (let k = 0; k <= 4; k++) {
    const time = first + (k * (status.now - first)) / 4;
    parts.push(shape("text", { x: x(time), y: height - 6, "text-anchor": "middle" }, clockTime(time)));
  }
  const line = (column, kind) => {
    const moves = status.trend.map((point, k) => {
      if (point[column] === null) return "";
      const afterGap = k === 0 || status.trend[k - 1][column] === null;
      return `${afterGap ? "M" : "L"}${x(point[0])},${y(point[column])}`;
    });
    return shape("path", { class: `line ${kind}`, d: moves.join("") });
  };
  svg.replaceChildren(...parts, level(status.latency.alert, "line bad"), line(1, "empty"), line(2, "full"));
}

// The map of a pit, for the replay, the live page and the workbench. It needs no other file, and no inline style.
//
//   const map = new PitMap(element, pit, { onPick });
//     element  The map fills it, so give it a height.
//     pit      What pit_map(scenario) gives in Python. A place is a number: its place in the mine.
//     onPick   Optional. It is called with a truck's name, or null, whenever the user picks one.
//
//   map.show({ trucks, stations })  Draws the pit as it is now. Call it as often as you like, or never.
//     trucks: [{ name, phase, station, from, to, share, note, silent, charge, low, seen }]
//       phase    The name of a slot, such as "wait_for_load".
//       station  The name of the station that it is at or bound for, or null.
//       from     The place that it is at or has left. With null it is not drawn, but can still be picked by name.
//       to       The place that it is driving to, if any, and `share` is how much of the way it has done.
//       note     Optional: sentences to follow its status.
//       silent   Optional: draws it hollow.
//       charge   Optional: percent, for a bar under it, which is red if `low`.
//       seen     Optional: { from, to, share, stale }, for a ring where the dispatcher believes that it is.
//     stations: [{ name, place, down, stopped, note }], for any that have changed. All but `name` are optional.
//
//   map.pick(name)                Picks a truck, or none with null. `map.picked` is its name.
//   map.describe(phase, station)  Such as "waiting to be loaded at SH-1".
//   map.fit()                     Shows the whole pit.
//
// Names go in as text, never as markup.
"use strict";

const PitMap = (() => {
  const INK = "#1c2430", GREY = "#566173", RED = "#c62828";
  const LOOKS = {
    empty: ["Driving empty", "#9ecae1"],
    loaded: ["Driving loaded", "#2166ac"],
    queuing: ["Queuing", "#e6550d"],
    served: ["In the bay", "#31a354"],
    stopped: ["Stopped", "#9e9ac8"],
  };
  const KINDS = {
    shovel: ["Shovel", "#8d6e00", "M0,-8L8,6H-8Z"],
    dump: ["Dump", INK, "M-6,-6H6V6H-6Z"],
    depot: ["Charger or fuel", "#0e9aa7", "M0,-8L8,0L0,8L-8,0Z"],
    place: ["Other place", "#9aa3b0", "M-4,-4H4V4H-4Z"],
  };
  const FONT = "12px system-ui, sans-serif";
  const MOST_ZOOM = 200;
  const ON_PAPER = [900, 540]; // pixels. The browser then scales the map to its space on the page
  const MARKER = 8; // pixels from the middle of a station to its edge
  const QUEUE = 24; // likewise, to the edge of about seven trucks that stand round it
  const KEYS = "Arrow keys move it, + and - zoom, and 0 shows it all. N and P pick the next and previous truck.";

  // A sheet made by script passes a Content-Security-Policy that forbids inline styles.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`
    .pit-map { display: flex; flex-direction: column; gap: 6px; height: 100%; min-height: 300px; color: ${INK};
      container-type: inline-size; }
    .pit-map [hidden] { display: none; }
    .pit-map-bar { display: flex; flex-wrap: wrap; gap: 2px 6px; align-items: center; }
    .pit-map-bar button, .pit-map-bar select { flex: none; max-width: 11em; padding: 2px 10px; font: inherit; }
    .pit-map-bar button:first-of-type { margin-left: auto; }
    .pit-map .pit-map-status { flex: 1; max-width: none; height: 2.6em; margin: 0 4px; overflow: auto;
      align-content: center; font-size: 14px; line-height: 1.3; }
    @container (max-width: 800px) { .pit-map select:not([hidden]) + .pit-map-status { order: 1; flex-basis: 100%; } }
    .pit-map-view { position: relative; flex: 1; min-height: 0; border: 1px solid #dde1e7; border-radius: 6px; }
    .pit-map-view > svg { position: absolute; width: 100%; height: 100%; cursor: grab; user-select: none; font: ${FONT}; }
    .pit-map-view text { paint-order: stroke; stroke: #fff; stroke-width: 3px; stroke-linejoin: round; }
    .pit-map-roads path { fill: none; vector-effect: non-scaling-stroke; stroke-linecap: round; stroke-linejoin: round; }
    .pit-map-key { display: flex; flex-wrap: wrap; gap: 0 12px; color: ${GREY}; font: ${FONT}; line-height: 1.5; }
    .pit-map-key svg { display: inline; width: 14px; height: 14px; margin-right: 3px; vertical-align: -2px; }
    @media print { .pit-map-bar :is(button, select, .pit-map-hint) { display: none; } }
  `);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];

  function html(tag, properties, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  }

  function shape(tag, attributes, ...children) {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return node;
  }

  const distance = ([x1, y1], [x2, y2]) => Math.hypot(x2 - x1, y2 - y1);
  const lengthOf = (line) => line.reduce((sum, point, k) => sum + (k ? distance(line[k - 1], point) : 0), 0);
  const pathOf = (line) => `M${line.join("L")}`;
  const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

  // The nth spot of a sunflower's head, which packs any number of things evenly around a point.
  function around([x, y], nth, spacing) {
    const radius = spacing * Math.sqrt(nth);
    return [x + radius * Math.cos(2.4 * nth), y + radius * Math.sin(2.4 * nth)];
  }

  const turned = ([x, y], angle) => [x * Math.cos(angle) - y * Math.sin(angle), x * Math.sin(angle) + y * Math.cos(angle)];
  const extentOf = (points) => [0, 1].map((axis) => points.reduce(
    ([low, high], point) => [Math.min(low, point[axis]), Math.max(high, point[axis])], [Infinity, -Infinity],
  ));

  // Pixels to a unit of x and of y, at which the extent fits the size with room for labels.
  function fitting(extent, size) {
    const margins = [Math.min(170, size[0] / 4), 70];
    return extent.map(([low, high], axis) => Math.max(size[axis] - margins[axis], 1) / (high - low || 1));
  }

  // North is up, unless turning the pit lets it be drawn much larger.
  function bestAngle(points, size) {
    const scaleAt = (angle) => Math.min(...fitting(extentOf(points.map((point) => turned(point, angle))), size));
    const angles = Array.from({ length: 12 }, (_, k) => ((k - 5) * Math.PI) / 12);
    const best = angles.reduce((one, other) => (scaleAt(other) > scaleAt(one) ? other : one));
    return scaleAt(best) > 1.4 * scaleAt(0) ? best : 0;
  }

  // The roads as a graph, which finds the line that a truck follows between two places.
  class Roads {
    constructor(points, roads) {
      this.points = points;
      this.exits = points.map(() => []);
      this.trees = new Map();
      this.ways = new Map();
      for (const { ends: [start, end], line } of roads) {
        const length = lengthOf(line);
        this.exits[start].push({ to: end, line, length });
        this.exits[end].push({ to: start, line: [...line].reverse(), length });
      }
    }

    // For each point, the shortest road by which it is reached from `start`.
    treeFrom(start) {
      if (this.trees.has(start)) return this.trees.get(start);
      const tree = new Map([[start, { length: 0 }]]);
      const changed = new Set([start]);
      for (const from of changed) {
        changed.delete(from);
        for (const { to, line, length } of this.exits[from]) {
          const total = tree.get(from).length + length;
          if (total < (tree.get(to)?.length ?? Infinity)) {
            tree.set(to, { from, line, length: total });
            changed.add(to);
          }
        }
      }
      return this.trees.set(start, tree).get(start);
    }

    way(start, end) {
      const key = `${start} ${end}`;
      if (!this.ways.has(key)) {
        const line = this.exits[start].find((exit) => exit.to === end)?.line ?? this.shortest(start, end);
        this.ways.set(key, { line, length: lengthOf(line) });
      }
      return this.ways.get(key);
    }

    shortest(start, end) {
      const tree = this.treeFrom(start), lines = [];
      for (let step = tree.get(end); step?.line; step = tree.get(step.from)) lines.unshift(step.line);
      return lines.length ? lines.flat() : [this.points[start], this.points[end]];
    }

    // The point that is `share` of the way along, and the direction of travel there.
    along(start, end, share) {
      const { line, length } = this.way(start, end);
      let left = clamp(share, 0, 1) * length;
      for (let k = 1; k < line.length; k++) {
        const [[x, y], piece] = [line[k - 1], distance(line[k - 1], line[k])];
        if (piece > 0 && left <= piece) {
          const heading = [(line[k][0] - x) / piece, (line[k][1] - y) / piece];
          return { point: [x + heading[0] * left, y + heading[1] * left], heading };
        }
        left -= piece;
      }
      return { point: line.at(-1), heading: [0, 0] };
    }
  }

  // Gives each label that has no box the nearest free one, at least `clear` pixels from every station.
  function placeLabels(labels, clear, width, height) {
    const taken = labels.map(({ at: [x, y] }) => [x - clear, y - clear, x + clear, y + clear]);
    taken.push(...labels.map((label) => label.box).filter(Boolean));
    taken.push([0, height - 34, 190, height]); // the scale and the north arrow
    const isFree = ([left, top, right, bottom]) =>
      left >= 2 && top >= 2 && right <= width - 2 && bottom <= height - 2 &&
      !taken.some((box) => left < box[2] && right > box[0] && top < box[3] && bottom > box[1]);
    const turns = [0, 8, 12, 4, 14, 10, 2, 6, 15, 1, 9, 7, 13, 11, 3, 5].map((sixteenth) => (sixteenth * Math.PI) / 8);
    for (const reach of [13, 26, 42, 60, 80, 105, 135]) {
      for (const label of labels.filter((each) => !each.box)) {
        for (const turn of turns) {
          const [across, down] = [Math.cos(turn), Math.sin(turn)];
          const [x, y] = [label.at[0] + reach * across, label.at[1] + reach * down];
          const left = x - (label.width * (1 - clamp(3 * across, -1, 1))) / 2, top = y - 8 * (1 - down);
          const box = [left, top, left + label.width, top + 16];
          if (isFree(box)) {
            Object.assign(label, { box, leader: [x, y] });
            taken.push(box);
            break;
          }
        }
      }
    }
  }

  return class {
    picked = null;
    #trucks = [];
    #news = new Map();
    #dots = [];
    #markers = new Map(); // where each station is drawn, by name
    #ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: FONT });
    #pit; #onPick; #roads; #parts; #layers; #angle; #extent; #size; #zoom; #centre;

    constructor(element, pit, { onPick = () => {} } = {}) {
      this.#pit = pit;
      this.#onPick = onPick;
      this.#build(element);
      this.#measure();
      // Mine grids have large numbers, which SVG draws coarsely, and their y runs up the page.
      const [east, north] = pit.points[0];
      const northUp = ([x, y]) => [x - east, north - y];
      const everywhere = [...pit.points, ...pit.roads.flatMap((road) => road.bends)];
      this.#angle = pit.to_scale ? bestAngle(everywhere.map(northUp), this.#size) : 0;
      const local = (point) => turned(northUp(point), this.#angle);
      const points = pit.points.map(local);
      const roads = pit.roads.map(({ ends, kind, bends }) => (
        { ends, kind, line: [points[ends[0]], ...bends.map(local), points[ends[1]]] }
      ));
      this.#roads = new Roads(points, roads);
      this.#extent = extentOf(everywhere.map(local));
      const drawn = (kind) => roads.filter((road) => road.kind === kind).map((road) => pathOf(road.line)).join("");
      this.#layers.roads.prepend(
        shape("path", { d: drawn("guess"), stroke: "#b4bcc8", "stroke-width": 1.2, "stroke-dasharray": "4 4" }),
        shape("path", { d: drawn("road"), stroke: "#cfd5de", "stroke-width": 3 }),
      );
      this.#listen();
      this.fit();
      const redraw = (size) => {
        this.#measure(size);
        this.#drawAll();
      };
      new ResizeObserver(() => redraw()).observe(this.#parts.view);
      addEventListener("beforeprint", () => redraw(ON_PAPER));
      addEventListener("afterprint", () => redraw());
    }

    show({ trucks = [], stations = [] }) {
      const namesOf = (list) => JSON.stringify(list.map((truck) => truck.name));
      const otherTrucks = namesOf(trucks) !== namesOf(this.#trucks);
      const otherNews = JSON.stringify(stations) !== JSON.stringify([...this.#news.values()]);
      this.#trucks = trucks;
      this.#news = new Map(stations.map((station) => [station.name, station]));
      if (otherTrucks) this.#listTrucks();
      if (otherTrucks || otherNews) this.#drawStations();
      this.#drawTrucks();
    }

    pick(name) {
      this.picked = this.#trucks.some((truck) => truck.name === name) ? name : null;
      this.#parts.list.value = this.picked ?? "";
      this.#drawTrucks();
    }

    describe(phase, station) {
      const { doing, link } = this.#pit.phases[phase] ?? { doing: "not yet heard from" };
      return link && station ? `${doing} ${link} ${station}` : doing;
    }

    fit() {
      this.#zoom = 1;
      this.#centre = this.#extent.map(([low, high]) => (low + high) / 2);
      this.#drawAll();
    }

    #build(element) {
      const way = shape("path", { stroke: "#f2c200", "stroke-width": 5 });
      this.#layers = {
        roads: shape("g", { class: "pit-map-roads" }, way),
        stations: shape("g", {}),
        trucks: shape("g", {}),
        labels: shape("g", { class: "pit-map-labels" }),
        picked: shape("g", {}),
        scale: shape("g", {}),
      };
      const label = `Map of the pit. ${KEYS}`;
      const svg = shape("svg", { tabindex: 0, role: "application", "aria-label": label }, ...Object.values(this.#layers));
      const button = (text, title, onclick) => html("button", { type: "button", title, ariaLabel: title, onclick }, text);
      const list = html("select", { ariaLabel: "Truck", hidden: true, onchange: () => this.#choose(list.value) });
      const status = html("p", { className: "pit-map-status" });
      const view = html("div", { className: "pit-map-view" }, svg);
      const key = html("div", { className: "pit-map-key" });
      const bar = html("div", { className: "pit-map-bar" }, list, status,
        button("+", "Zoom in", () => this.#zoomBy(1.6)),
        button("−", "Zoom out", () => this.#zoomBy(1 / 1.6)),
        button("Fit", "Show the whole pit", () => this.fit()));
      element.replaceChildren(html("div", { className: "pit-map" }, bar, view, key));
      this.#parts = { svg, view, list, status, key, way };
      this.#listTrucks();
    }

    #listTrucks() {
      const { list, key } = this.#parts;
      list.replaceChildren(new Option("Pick a truck", ""), ...this.#trucks.map(({ name }) => new Option(name, name)));
      list.hidden = !this.#trucks.length;
      const entry = (text, symbol) => html("span", {}, shape("svg", { viewBox: "-9 -9 18 18" }, symbol), text);
      const kinds = [...new Set(this.#pit.stations.map((station) => station.kind))].map((kind) => KINDS[kind]);
      const looks = this.#trucks.length ? Object.values(LOOKS) : [];
      key.replaceChildren(
        ...kinds.map(([text, fill, d]) => entry(text, shape("path", { d, fill }))),
        ...looks.map(([text, fill]) => entry(text, shape("circle", { r: 6, fill, stroke: INK }))),
        html("span", {}, this.#pit.note),
      );
      if (!this.#trucks.some((truck) => truck.name === this.picked)) this.picked = null;
      list.value = this.picked ?? "";
    }

    #listen() {
      const { svg } = this.#parts;
      const spotOf = (event) => {
        const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
        return [x, y];
      };
      svg.addEventListener("wheel", (event) => {
        if (event.deltaY > 0 && this.#zoom === 1) return; // the whole pit is in view, so the page scrolls on
        event.preventDefault();
        this.#zoomBy(Math.exp(-event.deltaY * (event.deltaMode ? 0.06 : 0.002)), spotOf(event));
      }, { passive: false });

      const pointers = new Map();
      let dragged = 0; // pixels, since the first pointer went down
      svg.onpointerdown = (event) => {
        if (!pointers.size) dragged = 0;
        pointers.set(event.pointerId, spotOf(event));
        svg.setPointerCapture(event.pointerId);
      };
      svg.onpointermove = (event) => {
        const [before, now] = [pointers.get(event.pointerId), spotOf(event)];
        if (!before) {
          const truck = this.#truckNear(now);
          svg.style.cursor = truck ? "pointer" : "";
          this.#parts.view.title = truck ? this.#statusOf(truck) : "";
          return;
        }
        pointers.set(event.pointerId, now);
        dragged += distance(before, now);
        const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
        if (other) this.#zoomBy(distance(now, other) / (distance(before, other) || 1), other);
        else this.#moveBy(before[0] - now[0], before[1] - now[1]);
      };
      svg.onpointerup = (event) => {
        if (pointers.delete(event.pointerId) && dragged < 5) this.#choose(this.#truckNear(spotOf(event))?.name);
      };
      svg.onpointercancel = (event) => pointers.delete(event.pointerId);

      const actions = {
        arrowleft: () => this.#moveBy(-60, 0),
        arrowright: () => this.#moveBy(60, 0),
        arrowup: () => this.#moveBy(0, -60),
        arrowdown: () => this.#moveBy(0, 60),
        "+": () => this.#zoomBy(1.6),
        "=": () => this.#zoomBy(1.6),
        "-": () => this.#zoomBy(1 / 1.6),
        0: () => this.fit(),
        n: () => this.#chooseNext(1),
        p: () => this.#chooseNext(-1),
        escape: () => this.#choose(null),
      };
      svg.onkeydown = (event) => {
        const action = actions[event.key.toLowerCase()];
        if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
        event.preventDefault();
        action();
      };
    }

    #choose(name) {
      this.pick(name);
      const at = this.#dots.find((dot) => dot.truck.name === this.picked)?.at;
      if (at && !this.#isInView(at)) this.#moveBy(at[0] - this.#size[0] / 2, at[1] - this.#size[1] / 2);
      this.#onPick(this.picked);
    }

    #chooseNext(step) {
      const now = this.#trucks.findIndex((truck) => truck.name === this.picked);
      const next = now < 0 ? Math.min(step, 0) : (now + step) % this.#trucks.length;
      this.#choose(this.#trucks.at(next)?.name);
    }

    #truckNear(spot) {
      const near = this.#dots.filter((dot) => distance(dot.at, spot) < 14);
      return near.sort((one, other) => distance(one.at, spot) - distance(other.at, spot))[0]?.truck;
    }

    #statusOf(truck) {
      return `${truck.name} is ${this.describe(truck.phase, truck.station)}. ${truck.note ?? ""}`.trim();
    }

    #measure(size) {
      const { view, svg } = this.#parts;
      this.#size = size ?? [view.clientWidth || 600, view.clientHeight || 400]; // it has no size while it is hidden
      svg.setAttribute("viewBox", `0 0 ${this.#size.join(" ")}`);
    }

    // Pixels to a unit of x and of y. A sketch is stretched to fill the space.
    get #scales() {
      const fits = fitting(this.#extent, this.#size);
      return fits.map((fit) => this.#zoom * (this.#pit.to_scale ? Math.min(...fits) : fit));
    }

    #onScreen(point) {
      return this.#scales.map((scale, axis) => this.#size[axis] / 2 + scale * (point[axis] - this.#centre[axis]));
    }

    #isInView(spot) {
      return spot.every((pixels, axis) => pixels >= 0 && pixels <= this.#size[axis]);
    }

    #moveBy(...pixels) {
      this.#centre = this.#scales.map((scale, axis) => clamp(this.#centre[axis] + pixels[axis] / scale, ...this.#extent[axis]));
      this.#drawAll();
    }

    // Whatever is at `spot` stays there.
    #zoomBy(factor, spot = this.#size.map((pixels) => pixels / 2)) {
      const before = this.#zoom;
      this.#zoom = clamp(before * factor, 1, MOST_ZOOM);
      if (this.#zoom === 1) this.fit();
      else this.#moveBy(...spot.map((pixels, axis) => (pixels - this.#size[axis] / 2) * (this.#zoom / before - 1)));
    }

    #drawAll() {
      // Until it is zoomed, a finger on the map scrolls the page.
      this.#parts.svg.style.touchAction = this.#zoom === 1 ? "pan-y" : "none";
      this.#layers.roads.setAttribute("transform", `translate(${this.#onScreen([0, 0])}) scale(${this.#scales})`);
      this.#drawScale();
      this.#drawStations();
      this.#drawTrucks();
    }

    #drawScale() {
      if (!this.#pit.to_scale) return;
      const [scale] = this.#scales, power = 10 ** Math.floor(Math.log10(90 / scale));
      const metres = power * [5, 2, 1].find((step) => step * power * scale <= 90.01);
      const [y, pixels] = [this.#size[1] - 12, metres * scale];
      this.#layers.scale.replaceChildren(
        shape("path", { d: "M0,-11L5,9L0,5L-5,9Z", fill: GREY, transform: `translate(18,${y - 6}) rotate(${this.#angle * 180 / Math.PI})` }),
        shape("text", { x: 31, y, fill: GREY }, "N"),
        shape("path", { d: `M52,${y - 5}v5h${pixels}v-5`, fill: "none", stroke: GREY }),
        shape("text", { x: 58 + pixels, y, fill: GREY }, metres < 1000 ? `${+metres.toPrecision(1)} m` : `${metres / 1000} km`),
      );
    }

    #drawStations() {
      const markers = [], labels = [];
      this.#markers.clear();
      for (const listed of this.#pit.stations) {
        const { name, kind, place, down, stopped, note } = { ...listed, ...this.#news.get(listed.name) };
        const spot = this.#onScreen(this.#roads.points[place]);
        if (!this.#isInView(spot)) continue;
        // Stations that share a place stand side by side.
        const spots = Array.from({ length: 12 }, (_, nth) => around(spot, nth, 14));
        const at = spots.find((each) => labels.every((other) => distance(other.at, each) >= 13.9)) ?? spot;
        this.#markers.set(name, { at, place });
        const text = [name, down && "down", stopped && "stopped", note].filter(Boolean).join(" · ");
        const [, colour, d] = KINDS[kind], fill = down ? RED : stopped ? "#9e9e9e" : colour;
        markers.push(shape("path", { d, fill, stroke: "#fff", transform: `translate(${at})` }, shape("title", {}, text)));
        const ink = down ? RED : kind === "shovel" ? "#6b5300" : kind === "place" ? GREY : INK;
        labels.push({ at, text, ink, width: this.#ruler.measureText(text).width + 4 });
      }
      // Labels keep clear of the queues where there is room. One that finds no room at all waits for a closer zoom.
      if (this.#trucks.length) placeLabels(labels, QUEUE, ...this.#size);
      placeLabels(labels, MARKER, ...this.#size);
      const placed = labels.filter((label) => label.box);
      const leaders = placed.map((label) => pathOf([label.at, label.leader]));
      this.#layers.stations.replaceChildren(shape("path", { d: leaders.join(""), stroke: GREY, "stroke-width": 0.6 }), ...markers);
      this.#layers.labels.replaceChildren(
        ...placed.map(({ box, text, ink }) => shape("text", { x: box[0] + 2, y: box[1] + 12, fill: ink }, text)),
      );
    }

    // On a road it keeps to one side. At a place it stands with the others there, and `crowds` counts those.
    #spotOf({ from, to, share, station }, crowds) {
      if (to !== null && to !== undefined) {
        const { point, heading } = this.#roads.along(from, to, share ?? 0), [x, y] = this.#onScreen(point);
        return [x + 3 * heading[1], y - 3 * heading[0]];
      }
      const marker = this.#markers.get(station), host = marker?.place === from ? station : from;
      crowds.set(host, (crowds.get(host) ?? 0) + 1);
      return around(host === from ? this.#onScreen(this.#roads.points[from]) : marker.at, crowds.get(host) + 3, 6);
    }

    #drawTrucks() {
      const crowds = new Map(), believedCrowds = new Map();
      const onTheMap = this.#trucks.filter((truck) => truck.from !== null && truck.from !== undefined);
      this.#dots = onTheMap.map((truck) => ({ truck, at: this.#spotOf(truck, crowds) }));
      this.#layers.trucks.replaceChildren(...this.#dots.map((dot) => this.#truckShape(dot, believedCrowds)));

      const truck = this.#trucks.find((each) => each.name === this.picked);
      const at = this.#dots.find((dot) => dot.truck === truck)?.at;
      const driving = at && truck.to !== null && truck.to !== undefined;
      this.#parts.way.setAttribute("d", driving ? pathOf(this.#roads.way(truck.from, truck.to).line) : "");
      this.#layers.picked.replaceChildren(...(at ? [
        shape("circle", { cx: at[0], cy: at[1], r: 11, fill: "none", stroke: INK, "stroke-width": 2 }),
        shape("text", { x: at[0], y: at[1] - 16, "text-anchor": "middle", "font-weight": 700 }, truck.name),
      ] : []));
      const hint = this.#trucks.length ? "Or click one on the map." : "";
      const status = truck ? this.#statusOf(truck) : hint;
      this.#parts.status.classList.toggle("pit-map-hint", !truck);
      if (this.#parts.status.textContent !== status) this.#parts.status.textContent = status;
    }

    #truckShape({ truck, at }, believedCrowds) {
      const [cx, cy] = at, { seen, charge } = truck;
      const group = shape("g", { class: "pit-map-truck", opacity: [null, truck.name].includes(this.picked) ? 1 : 0.35 });
      if (seen) {
        const ring = seen.stale ? this.#spotOf(seen, believedCrowds) : at, stroke = seen.stale ? RED : GREY;
        if (seen.stale) group.append(shape("path", { d: pathOf([at, ring]), stroke, "stroke-opacity": 0.25 }));
        group.append(shape("circle", { cx: ring[0], cy: ring[1], r: 7, fill: "none", stroke, "stroke-opacity": 0.7 }));
      }
      const fill = truck.silent ? "#fff" : LOOKS[this.#pit.phases[truck.phase]?.look ?? "stopped"][1];
      group.append(shape("circle", { cx, cy, r: 4.5, fill, stroke: INK }));
      if (charge !== null && charge !== undefined) {
        const bar = (width, colour) => shape("rect", { x: cx - 9, y: cy + 8, width, height: 4, fill: colour });
        group.append(bar(18, "#c9ced6"), bar(0.18 * clamp(charge, 0, 100), truck.low ? RED : "#2e7d32"));
      }
      return group;
    }
  };
})();

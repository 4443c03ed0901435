// Draws a run at any time, by folding its events up to that time.
function setup(stage, data) {
  const GREEN = "#1a9850", RED = "#d73027", INK = "#1c2430", GREY = "#8a93a3";
  const SIZE = 760, MARGIN = data.side ? 24 : 70, kinds = data.kinds;
  const status = stage.appendChild(document.createElement("p"));
  const canvas = stage.appendChild(document.createElement("canvas"));
  const ratio = window.devicePixelRatio || 1;
  canvas.width = canvas.height = SIZE * ratio;
  canvas.style.cssText = `display: block; margin: auto; width: min(${SIZE}px, 72vh)`;
  const pen = canvas.getContext("2d");
  pen.scale(ratio, ratio);
  pen.font = "13px system-ui, sans-serif";
  pen.textAlign = "center";

  const corners = data.side ? [[0, 0], [data.side, data.side]] : data.airfields;
  const xs = corners.map(([x]) => x), ys = corners.map(([, y]) => y);
  const left = Math.min(...xs), right = Math.max(...xs), bottom = Math.min(...ys), top = Math.max(...ys);
  const scale = (SIZE - 2 * MARGIN) / (Math.max(right - left, top - bottom) || 1);
  const pixel = ([x, y]) => [SIZE / 2 + (x - (left + right) / 2) * scale, SIZE / 2 - (y - (bottom + top) / 2) * scale];

  let next, planes, shipments, closed, delivered, missed;
  function rewind() {
    next = delivered = missed = 0;
    shipments = new Map();
    closed = new Map();
    planes = data.planes.map((name, k) => {
      const at = data.homes[k] || data.events.find(event => event[3] === k)?.slice(5, 7);
      return { name, at, to: at, ground: data.turnarounds[k], heading: 0 };
    });
  }

  function apply([time, until, kind, number, shipment, x, y, toX, toY]) {
    const plane = planes[number], at = [x, y], to = [toX, toY];
    if (kind === kinds.APPEARS) shipments.set(shipment, { at, to });
    if (kind === kinds.LOADS) shipments.get(shipment).plane = plane;
    if (kind === kinds.DELIVERS && shipments.delete(shipment)) delivered++;
    if (kind === kinds.MISSED && shipments.delete(shipment)) missed++;
    if (kind === kinds.CLOSES) closed.set(String(at), at);
    if (kind === kinds.OPENS) closed.delete(String(at));
    if (kind === kinds.BREAKS_DOWN || kind === kinds.REPAIRED) plane.broken = kind === kinds.BREAKS_DOWN;
    if (kind === kinds.LANDS) Object.assign(plane, { at, to: at });
    if (kind === kinds.DEPARTS) {
      const leaves = time + plane.ground, lands = data.speed ? time + Math.hypot(toX - x, toY - y) / data.speed : until;
      Object.assign(plane, { at, to, leaves, lands, heading: Math.atan2(y - toY, toX - x) });
    }
  }

  function position(plane, time) {
    const share = Math.min(Math.max((time - plane.leaves) / (plane.lands - plane.leaves) || 0, 0), 1);
    return plane.at.map((start, k) => start + share * (plane.to[k] - start));
  }

  function line(from, to, colour, width, dash = []) {
    Object.assign(pen, { strokeStyle: colour, lineWidth: width });
    pen.setLineDash(dash);
    pen.beginPath();
    pen.moveTo(...from);
    pen.lineTo(...to);
    pen.stroke();
    pen.setLineDash([]);
  }

  function disc(centre, radius, colour, fill = colour) {
    Object.assign(pen, { strokeStyle: colour, fillStyle: fill, lineWidth: 2 });
    pen.beginPath();
    pen.arc(...centre, radius, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
  }

  function cross([x, y]) {
    for (const way of [-9, 9]) line([x - 9, y - way], [x + 9, y + way], "#e69f00", 3);
  }

  function drawPlane(plane, [x, y], row) {
    line([x, y], pixel(plane.to), GREY, 1, [3, 4]);
    pen.save();
    pen.translate(x, y);
    pen.rotate(plane.heading);
    pen.fillStyle = INK;
    pen.fill(new Path2D("M12 0L4 2L1 12H-2L-1 2L-7 1L-9 5H-11L-10 0L-11 -5H-9L-7 -1L-1 -2L-2 -12H1L4 -2Z"));
    if (plane.broken) cross([0, 0]);
    pen.restore();
    pen.fillStyle = INK;
    if (planes.length <= 20) pen.fillText(plane.name, x, y + 25 + 14 * row);
  }

  rewind();
  return time => {
    if (next && data.events[next - 1][0] > time) rewind();
    while (next < data.events.length && data.events[next][0] <= time) apply(data.events[next++]);
    pen.clearRect(0, 0, SIZE, SIZE);
    Object.assign(pen, { strokeStyle: "#dde1e7", lineWidth: 1 });
    if (data.side) pen.strokeRect(MARGIN, MARGIN, SIZE - 2 * MARGIN, SIZE - 2 * MARGIN);
    data.airfields.map(pixel).forEach(([x, y], k) => {
      disc([x, y], 2, GREY);
      if (data.airfields.length <= 60) pen.fillText(data.labels[k], x, y - 10);
    });
    let aboard = 0;
    for (const shipment of shipments.values()) {
      const colour = shipment.plane ? RED : GREEN, [from, to] = [shipment.at, shipment.to].map(pixel);
      if (shipment.plane) aboard++;
      line(from, to, colour, 2);
      disc(from, 4, colour);
      disc(to, 4, colour, "#fff");
    }
    closed.forEach(at => cross(pixel(at)));
    const crowd = new Map();
    for (const plane of planes.filter(each => each.at)) {
      const at = pixel(position(plane, time)), row = crowd.get(String(at)) || 0;
      crowd.set(String(at), row + 1);
      drawPlane(plane, at, row);
    }
    const counts = `${delivered} delivered, ${aboard} aboard, ${shipments.size - aboard} waiting`;
    status.textContent = counts + (data.side ? "" : `, ${missed} missed`);
  };
}

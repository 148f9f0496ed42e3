// A picture's frame. It fits the picture until the reader pans or zooms. While it fits, scrolling
// and vertical swipes are left to the page, so that a phone can scroll past it.
const ZOOM_STEP = 1.4, MAX_SCALE = 3, DRAG_THRESHOLD = 4;

class Viewport {
  constructor(frame) {
    this.frame = frame;
    this.canvas = shape(shape(frame, "svg", { role: "img" }), "g", {});
    this.size = { width: 1, height: 1 };
    this.pointers = new Map();
    this.move(0, 0, 1, true);
    frame.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    frame.addEventListener("pointerdown", (event) => this.onPress(event));
    frame.addEventListener("pointermove", (event) => this.onMove(event));
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, (event) => this.pointers.delete(event.pointerId));
  }

  move(x, y, scale, isFitted = false) {
    Object.assign(this, { x, y, scale, isFitted });
    this.canvas.setAttribute("transform", `translate(${Math.round(x)} ${Math.round(y)}) scale(${scale})`);
    this.frame.classList.toggle("moved", !isFitted);
  }

  fittingScale() {
    return Math.min(1, this.frame.clientWidth / this.size.width, this.frame.clientHeight / this.size.height) || 1;
  }

  fit() {
    const scale = this.fittingScale();
    const { clientWidth, clientHeight } = this.frame;
    this.move((clientWidth - scale * this.size.width) / 2, (clientHeight - scale * this.size.height) / 2, scale, true);
  }

  // The middle of the frame stays over the picture.
  pan(dx, dy) {
    const within = (start, length, room) => Math.max(room / 2 - length * this.scale, Math.min(start, room / 2));
    this.move(within(this.x + dx, this.size.width, this.frame.clientWidth),
      within(this.y + dy, this.size.height, this.frame.clientHeight), this.scale);
  }

  zoom(factor, { x, y } = { x: this.frame.clientWidth / 2, y: this.frame.clientHeight / 2 }) {
    const scale = Math.min(this.scale * factor, MAX_SCALE);
    if (scale <= this.fittingScale() * 1.001) this.fit();
    else this.move(x - ((x - this.x) * scale) / this.scale, y - ((y - this.y) * scale) / this.scale, scale);
  }

  pointOf(event) {
    const { left, top } = this.frame.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  onWheel(event) {
    const isZoom = event.ctrlKey || event.metaKey;
    if (!isZoom && this.isFitted) return;
    event.preventDefault();
    if (isZoom) this.zoom(Math.exp(-Math.max(-30, Math.min(event.deltaY, 30)) / 100), this.pointOf(event));
    else this.pan(-event.deltaX, -event.deltaY);
  }

  onPress(event) {
    if (event.button === 0) this.pointers.set(event.pointerId, this.pointOf(event));
  }

  // The pointer is captured only once it drags, since that takes the click away from a box.
  onMove(event) {
    const [from, to] = [this.pointers.get(event.pointerId), this.pointOf(event)];
    const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
    if (!from || (!this.frame.hasPointerCapture(event.pointerId) && distance(from, to) < DRAG_THRESHOLD)) return;
    this.frame.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, to);
    const other = [...this.pointers.values()].find((point) => point !== to);
    if (other) this.zoom(distance(to, other) / Math.max(distance(from, other), 1), other);
    else if (!this.isFitted || event.pointerType !== "touch") this.pan(to.x - from.x, to.y - from.y);
  }
}

// A picture with marks over it. Dragging and zooming happen here, and the server hears of a change
// when the pointer is released. Every place is in the picture's own units, as `size` gives them.
const REACH = 7; // How near to a mark, in the screen's pixels, the pointer takes hold of it.
const LENS = { side: 120, power: 4 };
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const within = (value, low, high) => Math.min(Math.max(value, low), high);
const upright = ([x0, y0, x1, y1]) => [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];

export default {
  template: `
    <div class="canvas">
      <div ref="pane" class="pane" tabindex="0" @keydown="key" @wheel="wheel">
        <div ref="sheet" class="sheet" :style="{ width: size[0] * scale + 'px', height: size[1] * scale + 'px', cursor }"
          @pointerdown="press" @pointermove="move" @pointerup="release" @pointercancel="drag = null"
          @pointerleave="pointer = null" @contextmenu.prevent>
          <slot></slot>
          <svg>
            <g v-for="mark in shown" :class="[mark.shape, mark.look]">
              <path class="halo" :d="outline(mark)" /><path :d="outline(mark)" />
              <text v-if="mark.label" :x="mark.at[0] * scale" :y="mark.at[1] * scale">{{ mark.label }}</text>
            </g>
            <circle v-if="chosen" class="chosen" :cx="chosen.at[0] * scale" :cy="chosen.at[1] * scale" r="10" />
          </svg>
        </div>
      </div>
      <canvas ref="lens" v-show="magnifier && pointer" class="lens" :class="{ aside: lensAside }" :width="lensSide" :height="lensSide"></canvas>
      <div class="zoom">
        <q-btn flat dense icon="o_zoom_out" aria-label="Zoom out" @click="zoom(1 / 1.5)" />
        <q-btn flat dense icon="o_fit_screen" aria-label="Fit" @click="fit" />
        <q-btn flat dense icon="o_zoom_in" aria-label="Zoom in" @click="zoom(1.5)" />
      </div>
    </div>`,
  props: { size: Array, view: Array, marks: Array, drawing: Boolean, magnifier: Boolean },
  data: () => ({ scale: 1, drag: null, moved: null, pointer: null, hover: null, chosen: null, lensAside: false, lensSide: LENS.side }),
  mounted() {
    // The pane has no width until the styles have been applied.
    this.watcher = new ResizeObserver(() => this.fit());
    this.watcher.observe(this.$el);
  },
  unmounted() {
    this.watcher.disconnect();
  },
  watch: {
    fitted() {
      this.fit();
    },
    marks() {
      if (!this.drag?.held) this.moved = null;
      const here = (at) => at[0] == this.chosen?.at[0] && at[1] == this.chosen?.at[1];
      this.chosen = this.handles.find((it) => here(it.at)) ?? (this.nudging ? this.chosen : null);
    },
  },
  computed: {
    fitted() {
      return String([this.size, this.view]);
    },
    shown() {
      const { moved, drag } = this;
      const placed = (mark) =>
        mark.shape == "points" ? mark.at.map((at) => (String(at) == String(moved.from) ? moved.at : at)) : moved.at;
      const marks = this.marks.map((mark) => (moved && moved.id == mark.id ? { ...mark, at: placed(mark) } : mark));
      return drag?.box ? [...marks, { shape: "box", look: "drawn", at: drag.box }] : marks;
    },
    handles() {
      const places = (mark) => ({ points: mark.at, tick: [mark.at] })[mark.shape] ?? [];
      return this.marks.filter((mark) => mark.id).flatMap((mark) => places(mark).map((at) => ({ id: mark.id, at })));
    },
    cursor() {
      const held = this.drag?.held ?? this.hover;
      if (!held) return "crosshair";
      if (!held.edges) return "move";
      const ways = new Set(held.edges.map((edge) => edge % 2));
      return ways.size == 2 ? "move" : ways.has(0) ? "ew-resize" : "ns-resize";
    },
  },
  methods: {
    outline({ shape, at, look }) {
      const px = (values) => values.map((value) => +(value * this.scale).toFixed(1));
      const cross = ([x, y], r) => `M${x - r} ${y}h${2 * r}M${x} ${y - r}v${2 * r}`;
      const ring = ([x, y], r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
      if (shape == "points") {
        const dot = (place) => `M${place}h0`;
        const draw = { found: (it) => cross(it, 4), hand: (it) => cross(it, 3) + ring(it, 6) }[look.split(" ")[0]] ?? dot;
        return at.map((place) => draw(px(place))).join("");
      }
      const [x0, y0, x1, y1] = px(at);
      if (shape == "tick") return look.includes("reading") ? `M${x0} ${y0}h0` : cross([x0, y0], 4) + ring([x0, y0], 4);
      return shape == "line" ? `M${x0} ${y0}L${x1} ${y1}` : `M${x0} ${y0}H${x1}V${y1}H${x0}Z`;
    },
    fit() {
      const { offsetWidth, offsetHeight } = this.$refs.pane;
      const [left, top, right, bottom] = this.view ?? [0, 0, ...this.size];
      if (!offsetWidth) return;
      this.scale = Math.min((offsetWidth - 18) / (right - left), (offsetHeight - 18) / (bottom - top));
      this.keep([(left + right) / 2, (top + bottom) / 2]);
    },
    // Scroll so that a place lies under the pointer, or else in the middle.
    async keep([x, y], event) {
      await this.$nextTick();
      if (!this.$refs.pane) return;
      const [sheet, middle] = [this.$refs.sheet.getBoundingClientRect(), event ?? this.middle()];
      this.$refs.pane.scrollBy(sheet.left + x * this.scale - middle.clientX, sheet.top + y * this.scale - middle.clientY);
    },
    middle() {
      const { pane } = this.$refs;
      const { left, top } = pane.getBoundingClientRect();
      return { clientX: left + pane.clientWidth / 2, clientY: top + pane.clientHeight / 2 };
    },
    zoom(by, event) {
      const [place, longer] = [this.place(event ?? this.middle()), Math.max(...this.size)];
      this.scale = within(this.scale * by, 300 / longer, 16000 / longer);
      this.keep(place, event);
    },
    wheel(event) {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.exp(-within(event.deltaY, -40, 40) / 150), event);
    },
    place({ clientX, clientY }) {
      const { left, top } = this.$refs.sheet.getBoundingClientRect();
      return this.inside([(clientX - left) / this.scale, (clientY - top) / this.scale]);
    },
    inside(at) {
      return at.map((value, way) => Math.floor(within(value + 0.05, 0, this.size[way % 2]) * 10) / 10);
    },
    // The nearest point or tick, or else a line, or else the edges of a box.
    hit(place) {
      const reach = REACH / this.scale;
      let [nearest, least] = [null, reach];
      for (const handle of this.handles) {
        const distance = Math.hypot(handle.at[0] - place[0], handle.at[1] - place[1]);
        if (distance <= least) [nearest, least] = [handle, distance];
      }
      for (const { id, at, shape } of this.marks) {
        if (nearest || !id || !["line", "box"].includes(shape)) continue;
        const near = [0, 1].every((way) => at[way] - reach < place[way] && place[way] < at[way + 2] + reach);
        const across = +(at[1] == at[3]);
        const edges = shape == "line" ? [across, across + 2] : [0, 1, 2, 3].filter((it) => Math.abs(at[it] - place[it % 2]) < reach);
        if (near && edges.length) nearest = { id, at, edges };
      }
      return nearest;
    },
    press(event) {
      const from = this.place(event);
      const held = this.hit(from);
      if (event.button == 2) return held && this.$emit("remove", held);
      this.$refs.sheet.setPointerCapture(event.pointerId);
      this.drag = { from, held: event.button ? null : held, event, pans: event.button || !(held || this.drawing) };
      this.chosen = held && !held.edges ? held : null;
    },
    move(event) {
      const [at, { drag }] = [this.place(event), this];
      this.magnify((this.pointer = at), event);
      if (!drag) return void (this.hover = this.hit(at));
      const [dx, dy] = [event.clientX - drag.event.clientX, event.clientY - drag.event.clientY];
      if (!(drag.far ||= Math.hypot(dx, dy) > 3)) return;
      if (drag.pans) {
        this.$refs.pane.scrollBy(-dx, -dy);
        drag.event = event;
      } else if (drag.held) {
        const { id, at: from, edges } = drag.held;
        this.moved = { id, from, at: edges ? from.map((value, edge) => (edges.includes(edge) ? at[edge % 2] : value)) : at };
        if (!edges) this.chosen = { id, at };
      } else drag.box = upright([...drag.from, ...at]);
    },
    release(event) {
      const { drag, moved } = this;
      this.drag = null;
      if (!drag || event.button) return;
      if (drag.box) this.$emit("draw", { at: drag.box });
      else if (drag.far && drag.held) this.$emit("move", { ...moved, at: drag.held.edges ? upright(moved.at) : moved.at });
      else if (!drag.far && drag.held) this.$emit("pick", drag.held);
      else if (!drag.far) {
        this.chosen = { at: drag.from };
        this.$emit("place", { at: drag.from });
      }
    },
    key(event) {
      const { chosen } = this;
      if (event.key.toLowerCase() == "z" && (event.ctrlKey || event.metaKey)) this.$emit("undo", { again: event.shiftKey });
      else if (chosen?.id && ["Delete", "Backspace"].includes(event.key)) this.$emit("remove", chosen);
      else if (chosen?.id && event.key in ARROWS) {
        // A held key is one move, which is told when it comes up.
        const step = Math.max((event.shiftKey ? 5 : 0.5) / this.scale, 0.1);
        const at = this.inside(chosen.at.map((value, way) => value + step * ARROWS[event.key][way]));
        if (!this.nudging) document.addEventListener("keyup", this.nudged, { once: true });
        this.nudging = this.moved = { id: chosen.id, from: this.nudging?.from ?? chosen.at, at };
        this.chosen = { id: chosen.id, at };
        this.magnify((this.pointer = at));
      } else return;
      event.preventDefault();
    },
    nudged() {
      this.$emit("move", this.nudging);
      this.nudging = null;
    },
    magnify([x, y], event) {
      const image = this.$refs.sheet.querySelector("img");
      if (!this.magnifier || !image?.naturalWidth) return;
      const { side, power } = LENS;
      const [pen, pixels] = [this.$refs.lens.getContext("2d"), image.naturalWidth / this.size[0]];
      const part = (side / power / this.scale) * pixels;
      pen.clearRect(0, 0, side, side);
      pen.drawImage(image, x * pixels - part / 2, y * pixels - part / 2, part, part, 0, 0, side, side);
      pen.stroke(new Path2D(`M0 ${side / 2}h${side}M${side / 2} 0v${side}`));
      const { left, bottom } = this.$refs.pane.getBoundingClientRect();
      if (event) this.lensAside = event.clientX - left < side + 60 && bottom - event.clientY < side + 60;
    },
  },
};

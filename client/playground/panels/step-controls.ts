// The Step tab's buttons, fields and slider. They choose moves, and leave making them to the tab.
import * as moves from "../run/moves";
import { button, element } from "../support/dom";
import { formatCount, parseCount } from "../support/format";

export interface StepControlsListener {
  /** Makes the move after those that are already on their way. */
  move(move: moves.Move): void;
  /** Abandons any moves that are on their way. */
  jumpTo(count: number): void;
  complain(text: string): void;
}

/** The slider's own step of one would stick inside a surcharge. The second move is for Shift. */
const sliderKeys: Partial<Record<string, [moves.Move, moves.Move]>> = {
  ArrowLeft: [moves.back, moves.previousLine],
  ArrowDown: [moves.back, moves.previousLine],
  ArrowRight: [moves.forward, moves.nextLine],
  ArrowUp: [moves.forward, moves.nextLine],
};

function iconButton(label: string, icon: string, action: () => void): HTMLElement {
  const control = button(undefined, action, `plain.icon.${icon}`);
  return Object.assign(control, { title: label, ariaLabel: label });
}

export class StepControls {
  readonly node: HTMLElement;
  readonly slider = element("input", { type: "range", ariaLabel: "Position in the run" });
  private readonly number = element("input.count", {
    ariaLabel: "Step number",
    inputMode: "numeric",
    onchange: () => this.onNumberTyped(),
  });
  private readonly total = element("span.quiet");
  private readonly line = element("input.line-number", {
    ariaLabel: "Line to run to",
    inputMode: "numeric",
  });

  constructor(private readonly listener: StepControlsListener) {
    const { slider } = this;
    slider.oninput = () => (this.number.value = formatCount(slider.valueAsNumber));
    slider.onchange = () => listener.jumpTo(slider.valueAsNumber);
    slider.onkeydown = (event) => {
      const move = sliderKeys[event.key]?.[Number(event.shiftKey)];
      if (!move) return;
      event.preventDefault();
      listener.move(move);
    };
    const position = element("div.row", {}, "Step", this.number, this.total);
    this.node = element(
      "div.stacked.step-controls",
      {},
      element("div.controls", {}, this.arrows(), position),
      slider,
      element("div.controls", {}, this.callButtons(), this.lineForm()),
    );
  }

  show(count: number, total: number): void {
    this.number.value = formatCount(count);
    this.total.textContent = `of ${formatCount(total)}`;
    this.slider.max = String(total);
    this.slider.valueAsNumber = count;
  }

  runToLine(line: number): void {
    this.line.value = String(line);
    this.listener.move(moves.toLine(line, "next"));
  }

  private arrows(): HTMLElement {
    const { listener } = this;
    return element(
      "div.joined",
      {},
      iconButton("First step", "first", () => listener.jumpTo(0)),
      iconButton("Previous line", "line-back", () => listener.move(moves.previousLine)),
      iconButton("Step back", "back", () => listener.move(moves.back)),
      iconButton("Step forward", "forward", () => listener.move(moves.forward)),
      iconButton("Next line", "line-forward", () => listener.move(moves.nextLine)),
      iconButton("End of the run", "last", () => listener.jumpTo(Infinity)),
    );
  }

  private callButtons(): HTMLElement {
    const over = button("Step over", () => this.listener.move(moves.stepOver));
    const out = button("Step out", () => this.listener.move(moves.stepOut));
    over.title = "Go to the next line, without entering calls";
    out.title = "Go to where this call returns";
    return element("div.joined", {}, over, out);
  }

  private lineForm(): HTMLElement {
    const title = "Go to the next time that this line begins. Or click its number in the editor";
    const form = element(
      "form.row",
      {},
      element("button.plain", { title }, "Run to line"),
      this.line,
    );
    form.onsubmit = (event) => {
      event.preventDefault();
      const line = parseCount(this.line.value) ?? 0;
      if (line >= 1 && line < 2 ** 32) {
        this.runToLine(line);
      } else {
        this.listener.complain("Type the number of the line to run to.");
        this.line.focus();
      }
    };
    return form;
  }

  private onNumberTyped(): void {
    const count = parseCount(this.number.value);
    if (count !== undefined) this.listener.jumpTo(count);
    else this.listener.complain("A step is a whole number, such as 250, 10,000 or 1e6.");
  }
}

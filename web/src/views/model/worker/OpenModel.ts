import { type Change, type Graph, type Model, openModel } from "zeropoint/models";
import { type Edit, formatEdits } from "../edits";
import { fetchSample } from "../samples";
import { identityOf, type Source } from "../source";

/** Every job names the model that it means, so a new worker can take over after a cancel. */
export interface ModelState {
  source: Source;
  edits: readonly Edit[];
}

/** What came of one edit. */
export type Outcome = { change: Change } | { problem: string };

/** A model, kept in step with a list of edits. */
export class OpenModel {
  outcomes: Outcome[] = [];
  private edits: readonly Edit[] = [];
  private lastGraph?: { order: string; graph: Graph };

  private constructor(
    readonly key: string,
    readonly model: Model,
  ) {}

  static async open(source: Source, onProgress?: (fraction: number) => void): Promise<OpenModel> {
    const { content, externalData, packing } = source;
    const file = typeof content === "string" ? await fetchSample(content) : content;
    try {
      return new OpenModel(
        identityOf(source),
        await openModel(file, { ...packing, externalData, onProgress }),
      );
    } catch (error) {
      if (!(error instanceof DOMException && /^Not(Readable|Found)Error$/.test(error.name)))
        throw error;
      throw new Error("it has changed or moved on disk, or may not be read. Open it again.", {
        cause: error,
      });
    }
  }

  get editsKey(): string {
    return formatEdits(this.edits);
  }

  /** The panel, the drawing and each run on an example all start from it. */
  graphAsRun(order = ""): Graph {
    if (this.lastGraph?.order !== order) {
      this.lastGraph = { order, graph: this.model.graphAsRun({ order }) };
    }
    return this.lastGraph.graph;
  }

  apply(edits: readonly Edit[]): void {
    if (formatEdits(edits) === this.editsKey) return;
    for (const outcome of this.outcomes.toReversed()) {
      if ("change" in outcome) {
        const { tensor, index, oldCode } = outcome.change;
        this.model.setCode(tensor, index, oldCode);
      }
    }
    this.edits = edits;
    this.outcomes = edits.map(({ tensor, index, code }) => {
      try {
        return { change: this.model.setCode(tensor, index, code) };
      } catch (error) {
        return { problem: error instanceof Error ? error.message : String(error) };
      }
    });
  }

  /** The changes to a tensor, made under its own name or one that shares its bytes. */
  changesTo(name: string | null): Change[] {
    return this.outcomes
      .flatMap((outcome) => ("change" in outcome ? [outcome.change] : []))
      .filter(({ tensor, sharedWith }) => [tensor, ...sharedWith].some((one) => one === name));
  }

  withoutEdits<Result>(compute: () => Result): Result {
    const { edits } = this;
    this.apply([]);
    try {
      return compute();
    } finally {
      this.apply(edits);
    }
  }
}

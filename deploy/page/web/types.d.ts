// What the server sends, and the two libraries.

interface Identity { kind: string; name: string; node: string }
interface Vertex extends Identity { type: string; detail: string; keeps: string; step: number }
interface Edge { from: number; to: number; streams: number[]; names: string[] }
interface Plan { nodes: string[]; vertices: Vertex[]; edges: Edge[]; text: string; is_final: boolean }

interface Part extends Identity {
  rows_in_per_s: number | null;
  rows_out_per_s: number | null;
  rows: number;
  bad: number;
  busy: number;
  bottleneck: boolean;
  late?: number;
  state_bytes?: number;
  watermark_s?: number;
  lag_s?: number;
  backlog_rows?: number;
  backlog_bytes?: number;
  p99_s?: number;
}
interface NodeView { name: string; state: string; trouble?: string; cores?: number; bottleneck?: boolean }
interface LinkView { from: string; to: string; stream: string; held: boolean }
interface Reject { part: string; kind: string; reason: string; row: string }
interface Checkpoints { completed: number; restarts: number; last_bytes: number; last_seconds: number; age_seconds?: number }
interface View {
  query: string;
  verdict: string;
  nodes: NodeView[];
  parts: Part[];
  links: LinkView[];
  streams: Record<string, { rate?: number; fill: number } | undefined>;
  rejects: Reject[];
  checkpoints: Checkpoints | null;
}
interface Ending { ended: string; error: string }
interface Sample {
  columns: { name: string; type: string; used: boolean }[];
  rows: { cells: (string | null)[]; delete: boolean }[];
  changes?: boolean;
}

interface Placed { x: number; y: number; width: number; height: number; points: { x: number; y: number }[] }
declare namespace dagre {
  namespace graphlib {
    class Graph {
      constructor(options: object);
      setGraph(options: object): void;
      setNode(id: string, box: object): void;
      setParent(id: string, parent: string): void;
      setEdge(from: string, to: string, label: object): void;
      graph(): Placed & { rankdir: string };
      node(id: string): Placed;
      edge(from: string, to: string): Placed;
    }
  }
  function layout(graph: graphlib.Graph): void;
}
declare class Chart {
  constructor(canvas: HTMLCanvasElement, configuration: object);
  data: { datasets: { data: { x: number; y: number | null }[] }[] };
  update(): void;
}

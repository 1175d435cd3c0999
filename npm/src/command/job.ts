// What passes between a run of the command and the thread that starts it.

export interface Job {
  optimizer: WebAssembly.Module;
  words: string[];
  /** With it, the run has streams of its own. Without, it has those of the process. */
  stdin: Uint8Array | undefined;
}

export const Status = { done: 0, failed: 1, wrongArguments: 2 } as const;

export interface Outcome {
  status: number;
  stdout: Uint8Array[];
  stderr: Uint8Array[];
}

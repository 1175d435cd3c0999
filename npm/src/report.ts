// What `--report=json` prints. docs/cli.md describes each field.

export interface Change {
  before: number;
  after: number;
}

export interface FunctionIdentity {
  module: number;
  index: number;
  name: string | null;
}

export interface ChangedFunction extends FunctionIdentity {
  source: { file: string; line: number } | null;
  rewrites: Record<string, number>;
  estimated_cost: Record<string, Change>;
  time_share: number | null;
  own_time_share: number | null;
}

export interface Report {
  version: 1;
  bytes: Change;
  gzipped_bytes: Change;
  rewrites: Record<string, number>;
  functions: ChangedFunction[];
  hottest: (FunctionIdentity & { own_time_share: number })[];
  skipped: (FunctionIdentity & { reason: string })[];
  restrictions: string[];
}

/** What no snapshot knows of a file, or of a folder, whose path then ends in a slash. */
export interface Permissions {
  path: string;
  mode: number;
  uid: number;
  gid: number;
}

export interface FilesDelivery {
  to: 'files';
  attempt: number;
  before: string;
  after: string;
  /** Of what the `apply` removes, and of what it moves, under both names. */
  permissions?: Permissions[];
  /** All that older journals have of `permissions`. */
  modes?: [path: string, mode: number][];
  /** The folders that the user had where files were added. */
  folders?: string[];
  /** The stopped git operation, such as a rebase, that the work was meant for. */
  during?: string;
}

/** What one `apply` changed: the project's files, or a new branch. */
export type Delivery = (FilesDelivery | { to: 'branch'; attempt: number; branch: string; commit: string }) & {
  /** It grows with each `apply` in the project, of whichever run. */
  order?: number;
  /** The snapshot of an attempt that the user named, and that was not best. */
  taken?: string;
};

/** What has gone to a remote. Nothing takes it back. */
export interface Pushed {
  attempt: number;
  /** As in a delivery. */
  taken?: string;
  remote?: string;
  branch?: string;
  /** The pull request. */
  url?: string;
  /** Why `deliver` had nothing to push, or was not to. */
  withheld?: string;
  /** False between the push and its pull request. */
  isWhole: boolean;
}

export type DeliveryEvent =
  | { type: 'applying'; delivery: Delivery }
  | { type: 'applied' }
  | { type: 'pushed'; pushed: Pushed }
  | { type: 'undoing' }
  | { type: 'undone' };

/** What has become of a run's work. */
export interface Deliveries {
  /** What `apply` has done and `undo` has not, oldest first. */
  deliveries: (Delivery & { done: boolean })[];
  pushed?: Pushed;
}

/** An `apply` to the files takes the place of the one before it. Each branch stays. */
export function isReplaced({ deliveries }: Deliveries, index: number): boolean {
  return deliveries[index]?.to === 'files' && deliveries.slice(index + 1).some(({ to }) => to === 'files');
}

/** Whether the files of this attempt stand applied. */
export function isApplied(state: Deliveries, point: { attempt: number; snapshot: string }): boolean {
  return state.deliveries.some(
    ({ done, attempt, taken }, i) =>
      done && !isReplaced(state, i) && (taken ? taken === point.snapshot : attempt === point.attempt),
  );
}

export function foldDelivery({ deliveries, pushed }: Deliveries, event: DeliveryEvent): Partial<Deliveries> {
  switch (event.type) {
    case 'applying':
      return { deliveries: [...deliveries, { ...event.delivery, done: false }] };
    case 'applied':
      return { deliveries: deliveries.map((delivery) => ({ ...delivery, done: true })) };
    case 'pushed':
      return { pushed: { ...pushed, withheld: undefined, taken: undefined, ...event.pushed } };
    case 'undoing':
      return { deliveries: deliveries.map((one, i) => ({ ...one, done: i < deliveries.length - 1 })) };
    case 'undone':
      return { deliveries: deliveries.slice(0, -1) };
  }
}

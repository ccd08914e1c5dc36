/** What no snapshot knows of a file, or of a folder, whose path then ends in a slash. */
export interface Permissions {
  path: string;
  mode: number;
  uid: number;
  gid: number;
}

/** Which of a run's work was delivered. */
export interface Work {
  /** In a list, the number of its merges. */
  attempt: number;
  /** The snapshot, where the user named an attempt that was not best. */
  taken?: string;
  /** In a list, that attempt and its item's run. It was delivered on top of the merges. */
  item?: { run: string; attempt: number };
}

export interface FilesDelivery extends Work {
  to: 'files';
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
export type Delivery = (FilesDelivery | { to: 'branch'; branch: string; commit: string }) &
  Work & {
    /** It grows with each `apply` in the project, of whichever run. */
    order?: number;
  };

/** What has gone to a remote. Nothing takes it back. */
export interface Pushed extends Work {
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

/** "attempt 2", with its item's run in a list. */
export function nameOfWork({ attempt, item }: Work): string {
  return item ? `attempt ${item.attempt} of run ${item.run}` : `attempt ${attempt}`;
}

/** The command that applies this work of `run`. */
export function applyCommand({ attempt, taken, item }: Work, run: string): string {
  return `pawl apply${taken ? ` --attempt ${item?.attempt ?? attempt}` : ''} --run ${item?.run ?? run}`;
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
      return { pushed: { ...pushed, withheld: undefined, taken: undefined, item: undefined, ...event.pushed } };
    case 'undoing':
      return { deliveries: deliveries.map((one, i) => ({ ...one, done: i < deliveries.length - 1 })) };
    case 'undone':
      return { deliveries: deliveries.slice(0, -1) };
  }
}

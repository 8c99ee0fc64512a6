import { errorInfo } from '../messages/tables.js';

/** A failed admin operation. Its message never holds a password or a key. */
export class AdminError extends Error {
  override readonly name = 'AdminError';
  /**
   * Kafka's name for the error a broker gave, such as `INVALID_REGULAR_EXPRESSION`, or one of
   * `UNREACHABLE`, `UNSUPPORTED_VERSION`, `TLS_FAILED`, `BAD_RESPONSE`, `INVALID_CONFIG`,
   * `INVALID_VALUE`, `NO_SUCH_TRANSACTION`, `NOT_PROVEN`, `NOT_HANGING`, `DECLINED`, `ABORT_MISSED`
   * and `CLOSED`.
   */
  readonly code: string;
  /** Whether the cause may pass. Such an error is retried until the operation's deadline. */
  readonly retriable: boolean;

  constructor(code: string, message: string, retriable = false) {
    super(message);
    this.code = code;
    this.retriable = retriable;
  }
}

export function unreachable(message: string): AdminError {
  return new AdminError('UNREACHABLE', message, true);
}

export function invalidConfig(message: string): AdminError {
  return new AdminError('INVALID_CONFIG', message);
}

export function isRetriable(error: unknown): error is AdminError {
  return error instanceof AdminError && error.retriable;
}

/** For `catch`: turns what a broker or the network did into a value. Bugs and closing still throw. */
export function asFailure(error: unknown): AdminError {
  if (error instanceof AdminError && error.code !== 'CLOSED') return error;
  throw error;
}

/** Like `asFailure`, but what may pass still throws, to be retried. */
export function asRefusal(error: unknown): AdminError {
  if (isRetriable(error)) throw error;
  return asFailure(error);
}

/** For `catch`: null if the broker lacks the API. */
export function unlessUnsupported(error: unknown): null {
  if (error instanceof AdminError && error.code === 'UNSUPPORTED_VERSION') return null;
  throw error;
}

export function distinctFailures(failures: AdminError[]): AdminError[] {
  return [...new Map(failures.map((failure) => [failure.message, failure])).values()];
}

/** The error for a code in a response. `context` says who refused what. */
export function brokerError(errorCode: number, context: string, detail?: string | null): AdminError {
  const known = errorInfo(errorCode);
  const message = detail ? `${context}: ${detail}` : context;
  return new AdminError(known?.name ?? `ERROR_${errorCode}`, message, known?.retriable);
}

/** Throws unless `errorCode` means success. */
export function checkCode(errorCode: number, context: string, detail?: string | null): void {
  if (errorCode !== 0) throw brokerError(errorCode, context, detail);
}

/** The part of a response that answers what was asked, which a broker must include. */
export function answered<T>(part: T | undefined, broker: { label: string }, subject: string): T {
  if (part !== undefined) return part;
  throw new AdminError('BAD_RESPONSE', `${broker.label} left ${subject} out of its answer`);
}

import type { StateMachine } from './generated/transaction.js';
import { core } from './runtime/core.js';
import { invalidValue } from './runtime/errors.js';

export type { State, StateMachine, TransactionState, Transition } from './generated/transaction.js';

/** The transaction coordinator's states, and its legal moves under this `transaction.version`. */
export function transactionStateMachine(transactionVersion: number = 2): StateMachine {
  if (![0, 1, 2].includes(transactionVersion)) {
    throw invalidValue('transactionVersion', '0, 1 or 2', transactionVersion);
  }
  return core.exports.coordinatorMachine(transactionVersion) as StateMachine;
}

import type { Apis, Messages } from '../generated/message-types.js';
import type { BinaryInput } from '../runtime/input.js';

/** Kafka's name for an API, such as `InitProducerId`. */
export type ApiName = keyof Apis;

/** Kafka's name for a body or stored format, such as `EndTxnRequest` or `TransactionLogValue`. */
export type MessageName = keyof Messages;

/** A tagged field that this release does not know. It is written again on encoding. */
export interface TaggedField {
  tag: number;
  data: Uint8Array;
}

export interface Tagged {
  /** Present only when there are some. */
  unknownTaggedFields?: TaggedField[];
}

/** What encodes as `T`: any field may be omitted, and an int64 may be a safe-integer `number`. */
export type Input<T> = T extends bigint
  ? bigint | number
  : T extends Uint8Array
    ? BinaryInput
    : T extends readonly (infer Element)[]
      ? readonly Input<Element>[]
      : T extends object
        ? { [Key in keyof T]?: Input<T[Key]> | undefined }
        : T;

interface Frame<Api extends ApiName> extends Tagged {
  api: Api;
  apiKey: number;
  apiVersion: number;
  correlationId: number;
}

interface FrameInput<Api extends ApiName> extends Input<Tagged> {
  api: Api;
  /** Optional, so that a decoded frame encodes again. It must agree with `api`. */
  apiKey?: number;
  apiVersion: number;
  correlationId?: number;
}

/** A decoded request. Testing `api` narrows `body`. */
export type DecodedRequest<Api extends ApiName = ApiName> = {
  [A in Api]: Frame<A> & { clientId: string | null; body: Apis[A]['request'] };
}[Api];

/** A decoded response. Testing `api` narrows `body`. */
export type DecodedResponse<Api extends ApiName = ApiName> = {
  [A in Api]: Frame<A> & { body: Apis[A]['response'] };
}[Api];

export interface RequestInput<Api extends ApiName = ApiName> extends FrameInput<Api> {
  clientId?: string | null;
  body?: NoInfer<Input<Apis[Api]['request']>>;
}

export interface ResponseInput<Api extends ApiName = ApiName> extends FrameInput<Api> {
  body?: NoInfer<Input<Apis[Api]['response']>>;
}

/** A decoded body or stored format. */
export interface DecodedMessage<Name extends MessageName = MessageName> {
  message: Name;
  version: number;
  body: Messages[Name];
}

export interface MessageInput<Name extends MessageName = MessageName> {
  message: Name;
  version: number;
  body?: NoInfer<Input<Messages[Name]>>;
}

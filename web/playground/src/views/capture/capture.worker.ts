import { init, memberStateMachine } from 'kafka-xray/capture';
import { type Call, serve } from '../../lib/serve';
import type { Query } from './model';
import { Store } from './store';

let store = new Store(new Blob());

const handlers = {
  async open(file: Blob, call: Call) {
    await init();
    store = new Store(file);
    return { ...(await store.open(call)), memberMachine: memberStateMachine() };
  },
  page: (query: Query, call: Call) => store.page(query, call),
  frame: (number: number, call: Call) => store.frame(number, call),
};

export type Handlers = typeof handlers;
serve(handlers);

import { result } from './by-name.mjs';

console.log(await result);

import { result } from './by-name.mjs';

result.catch(String).then((body) => fetch('/result', { method: 'POST', body }));

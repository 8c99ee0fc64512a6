import { readFileSync } from 'node:fs';
import { loadOnDemand } from '../runtime/loader.js';

loadOnDemand((url) => readFileSync(url));

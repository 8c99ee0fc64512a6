import './disk.js';

export * from '../sim/index.js';

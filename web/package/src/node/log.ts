import './disk.js';

export * from '../log/index.js';

import './disk.js';

export * from '../index.js';

import './disk.js';

export * from '../capture/index.js';

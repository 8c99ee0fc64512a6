import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fail, run } from './process.mjs';

/** Debian's package for each program that a test needs. */
const PACKAGES = {
  'chromium-headless-shell': 'chromium-headless-shell',
  'firefox-esr': 'firefox-esr',
  javac: 'default-jdk-headless',
  kcat: 'kcat',
  mvn: 'maven',
  pip3: 'python3-pip',
  ps: 'procps',
  tcpdump: 'tcpdump',
  tshark: 'tshark',
};

/** @typedef {keyof typeof PACKAGES} Program */

// The shell has no window of its own to draw, and runs the browser tests in a third of the time.
const SHELL = 'chromium-headless-shell';
const CHROMIUM_NAMES = [SHELL, 'chromium', 'chromium-browser', 'google-chrome'];
const CHROME_PLACES = [
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  'C:/Program Files/Google/Chrome/Application/chrome.exe',
];

/** @param {string} program */
function placesOnPath(program) {
  const extensions = process.platform === 'win32' ? (process.env.PATHEXT ?? '.EXE').split(';') : [''];
  const folders = (process.env.PATH ?? '').split(delimiter);
  return folders.flatMap((folder) => extensions.map((extension) => join(folder, program + extension)));
}

/** @param {string} path */
function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** @param {string} program */
function isOnPath(program) {
  return placesOnPath(program).some(isExecutable);
}

function installedChromium() {
  return (
    process.env.CHROMIUM ?? [...CHROMIUM_NAMES.flatMap(placesOnPath), ...CHROME_PLACES].find(isExecutable)
  );
}

/** @returns {string | undefined} The browser that CHROMIUM names, or an installed one. Installs one if need be. */
export function findChromium() {
  if (!installedChromium()) requirePrograms([SHELL]);
  return installedChromium();
}

/** @returns {string} The name of Firefox's program. Installs it if need be. */
export function findFirefox() {
  if (isOnPath('firefox')) return 'firefox';
  requirePrograms(['firefox-esr']);
  return 'firefox-esr';
}

/** Installs what any suite needs. Suites that run side by side cannot each take the package manager's lock. */
export function requireAllPrograms() {
  /** @type {Record<string, unknown>} */
  const substitutes = { [SHELL]: installedChromium(), 'firefox-esr': isOnPath('firefox') };
  requirePrograms(
    /** @type {Program[]} */ (Object.keys(PACKAGES)).filter((program) => !substitutes[program]),
  );
}

/**
 * Installs missing programs where that needs no password, and otherwise says what to install.
 * @param {Program[]} programs
 */
export function requirePrograms(programs) {
  const missing = programs.filter((program) => !isOnPath(program));
  if (missing.length === 0) return;
  const names = missing.map((program) => PACKAGES[program]);
  const isRoot = process.getuid?.() === 0;
  if (!isOnPath('apt-get') || !(isRoot || process.env.CI)) {
    fail(
      `these tests need ${missing.join(', ')} on PATH; on Debian: sudo apt-get install ${names.join(' ')}`,
    );
  }
  /** @param {string[]} args */
  const apt = (args) => {
    const command = ['DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq', ...args];
    run(isRoot ? 'env' : 'sudo', command);
  };
  apt(['update']);
  apt(['install', '--yes', '--no-install-recommends', ...names]);
}

import { parseArgs } from 'node:util';

/** A flag takes a value if it has a `value` placeholder, and is a switch if not. */
export interface Flag {
  help: string;
  value?: string;
  choices?: readonly string[];
  multiple?: boolean;
}

type Flags = Record<string, Flag>;
type Text<F> = F extends { choices: readonly (infer Choice)[] } ? Choice : string;

export type FlagValues<F extends Flags> = {
  [Name in keyof F]?: F[Name] extends { value: string }
    ? F[Name] extends { multiple: true }
      ? Text<F[Name]>[]
      : Text<F[Name]>
    : boolean;
};

export interface Command<F extends Flags = Flags> {
  /** What follows `kafka-xray`, one form per line. */
  usage: readonly string[];
  description: string;
  flags: F;
  /** Whether it runs until it is stopped. */
  serves?: boolean;
  /** Resolves to the exit code. Throw `UsageError` for 2; any other error prints and gives 1. */
  run(flags: FlagValues<F>, positionals: string[]): Promise<number>;
}

/** Declares a command, inferring the types of its flags. */
export function defineCommand<const F extends Flags>(command: Command<F>): Command<F> {
  return command;
}

/** The command was called wrongly. */
export class UsageError extends Error {}

/** Splits arguments into flags and positionals. `help` is set if `--help` or `-h` is among them. */
export function parseCommandLine(
  declared: Flags,
  args: string[],
): { flags: FlagValues<Flags>; positionals: string[]; help: boolean } {
  const options = Object.fromEntries(
    Object.entries(declared).map(([name, flag]) => [
      name,
      { type: flag.value ? 'string' : 'boolean' } as const,
    ]),
  );
  // Strict parsing refuses values such as -1, so the tokens are checked here instead.
  const { tokens, positionals } = parseArgs({ args, options, strict: false, tokens: true });
  const given = tokens.filter((token) => token.kind === 'option');
  if (given.some(({ name }) => name === 'help' || name === 'h'))
    return { flags: {}, positionals, help: true };

  const flags: Record<string, boolean | string | string[]> = {};
  for (const { name, rawName, value, inlineValue } of given) {
    if (!Object.hasOwn(declared, name)) throw unknownFlag(rawName, Object.keys(declared));
    const flag = declared[name];
    const isNextFlag = !inlineValue && value !== undefined && /^--[a-z]/.test(value);
    const checked = checkValue(flag, rawName, isNextFlag ? undefined : value);
    if (flag.multiple) flags[name] = [...((flags[name] ?? []) as string[]), String(checked)];
    else if (flag.value && name in flags) throw new UsageError(`${rawName} is given twice`);
    else flags[name] = checked;
  }
  return { flags: flags as FlagValues<Flags>, positionals, help: false };
}

/** Suggests the flags that it shortens or extends, as `--isolation-level` does `--isolation`. */
function unknownFlag(given: string, names: string[]): UsageError {
  const letters = (name: string): string => name.replace(/[-_.]/g, '').toLowerCase();
  const wanted = letters(given);
  const near = names.filter((name) => letters(name).startsWith(wanted) || wanted.startsWith(letters(name)));
  const advice = wanted && near.length > 0 ? `; did you mean --${near.join(' or --')}?` : '';
  return new UsageError(`unknown flag ${given}${advice}`);
}

function checkValue(flag: Flag, name: string, value: string | undefined): string | true {
  if (!flag.value) {
    if (value !== undefined) throw new UsageError(`${name} takes no value`);
    return true;
  }
  if (value === undefined) throw new UsageError(`${name} needs a value: ${flag.value}`);
  if (flag.choices && !flag.choices.includes(value)) {
    throw new UsageError(`${name} must be one of ${flag.choices.join(', ')}, not "${value}"`);
  }
  return value;
}

/** Reads a flag's value as a 64-bit whole number. */
export function bigintFlag(name: string, text: string): bigint {
  const value = /^-?\d+$/.test(text) ? BigInt(text) : undefined;
  if (value === undefined || BigInt.asIntN(64, value) !== value) {
    throw new UsageError(`--${name} must be a whole number, not "${text}"`);
  }
  return value;
}

/** Reads a flag's value as a whole number from `min` to `max`. */
export function integerFlag(name: string, text: string, min: number, max: number): number {
  const value = Number(bigintFlag(name, text));
  if (value < min || value > max)
    throw new UsageError(`--${name} must be from ${min} to ${max}, not ${text}`);
  return value;
}

/** Lays out names and their explanations in two columns. */
export function definitionList(
  rows: [name: string, explanation: string][],
  width = Math.max(...rows.map(([name]) => name.length)),
): string {
  return rows.map(([name, explanation]) => `  ${name.padEnd(width)}  ${explanation}`).join('\n');
}

export function helpText({ usage, description, flags }: Command): string {
  const forms = usage.map((form) => `kafka-xray ${form}`).join('\n       ');
  const rows = Object.entries(flags).map(([name, flag]): [string, string] => {
    const value = flag.choices?.join('|') ?? flag.value;
    return [value ? `--${name} ${value}` : `--${name}`, flag.help];
  });
  return `Usage: ${forms}\n\n${description}\n\nFlags:\n${definitionList([...rows, ['--help', 'Show this text']])}`;
}

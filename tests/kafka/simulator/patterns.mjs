// ListTransactions with many patterns, so that the broker's own RE2/J judges each.
import { Dice } from './dice.mjs';
import { record } from './session.mjs';

const IDS = [
  ...'abAB1_-.]{ \nkéÉßαΣς\u212a\u017f\u0130\u0131\u01c5\u0967\u20ac\u4e2d\u3042\u0436\u05d0\u0301\u2028\u00ad\u{1f601}',
  ...['aa', 'ab', 'ba', 'aB', 'aaa', 'aab', 'abab', 'a1', '11', 'a b', 'a-b', 'a.b', 'a\nb', 'a\n', '\na'],
  ...['a{', 'a{,3}', 'a{1, 2}', 'a{01}', '{id}', '<a>', 'orders-7', 'orders-12', 'eu.orders-7'],
];

const words = (text) => text.trim().split(/\s+/);

/** Where RE2/J parts from other engines, and one of each kind of error. */
const CHOSEN = words(String.raw`
  orders-\d+ orders orders.* .*orders.* \Qa.b\E \Qa.b \Q\E* a*\Q\E* \101 \1 \0 \8 \x61 \x{61} \x{+61} \x{} \x6 \x{110000}
  \x{D800} \p{^Greek} \P{^Greek} \p{greek} \p{Letter} \p{} \p \p{Any} \P{Any} \p{Cn} \p{LC} \p{Adlam} [\d-x] [a[] []a] [^]a] [a-]
  [-a] [b-a] [a-\d] [a [a- [[:foo:]] [[:] [[:a] [[:^alpha:]] [a&&b] [a--b] [a~~b] (?P<1a>a) (?<n>a) (?P<n>a)(?<n>b) (?P<>a)
  (?P<n (?P=n) (?<=a)b (?<!a)b (?=a)a (?!b)a (?#c)a {id} a{ a{,3} a{01} a{* {2} a** a++ a*? a*?? a{2}{2} a{1000} a{1001} a{2,1}
  a{99999999999} (?x)a (?u)a (?R) (?)a (?-)a (?i-)a (?i-i)a (?-i-s)a (?U)a+ (?i)* a(?i)* a(?i)b (?i:a)b (?i)a|b ((?i)a)b \u0041
  \<a\> \Z a\z \Aa \C \e \_ \é a)|(b (a a) () (|a) a| ^* $+ \b* (?i)é (?i)k (?i)s (?i)i (?i)σ (?i)ß (?i)\x{1c4} (?i)\w (?i)\W
  (?i)[^k] (?i)\x{130} (?s). (?m)a$\n^b a$\nb a$\n (a*)* (a{0}){5} (a{30}){30}
`);

const CLASSES = words(`
  C Cc Cf Co Cs L Ll Lm Lo Lt Lu M Mc Me Mn N Nd Nl No P Pc Pd Pe Pf Pi Po Ps S Sc Sk Sm So Z Zl Zp Zs
  Arabic Common Cyrillic Greek Han Hebrew Hiragana Inherited Latin Nko Phags_Pa Unknown Yi
`).map((name) => `\\p{${name}}`);
const POSIX = words(
  'alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit',
).map((name) => `[[:${name}:]]`);

const ATOMS = words(
  String.raw`a a a b b A 1 . . - é \d \w \W \s \S \n \. \b \B ^ $ \pL \PL \p{Lu} [ab] [^a] [a-z] [^\w] [\d-] (?i) (?s) (?m) (?-i)`,
);
const REPEATS = words('* + ? *? +? {2} {0} {1,} {0,2} {2,3}?');
const FRAGMENTS = [
  ...ATOMS,
  ...REPEATS,
  ...words(String.raw`( ( ) ) (?: (? (?P< > | [ [^ ] ] [: :] { } , 0 \ \Q \E \x \p i :`),
];

function wellFormed(dice, depth = 0) {
  const term = () => {
    const isGroup = depth < 2 && dice.percent(25);
    const atom = isGroup
      ? `${dice.pick(['(', '(?:', '(?i:'])}${wellFormed(dice, depth + 1)})`
      : dice.pick(ATOMS);
    return atom + (dice.percent(45) ? dice.pick(REPEATS) : '');
  };
  const branch = () => Array.from({ length: dice.between(1, 3) }, term).join('');
  return dice.percent(30) ? `${branch()}|${branch()}` : branch();
}

const jumble = (dice) => Array.from({ length: dice.between(1, 6) }, () => dice.pick(FRAGMENTS)).join('');

export function recordPatterns(cluster, randomCount) {
  const dice = new Dice('patterns');
  const classes = [...CLASSES, ...POSIX].flatMap((pattern) => [pattern, `(?i)${pattern}`]);
  const random = Array.from({ length: randomCount }, (_, index) =>
    index % 2 ? jumble(dice) : wellFormed(dice),
  );
  return record(cluster, 'patterns', async (session) => {
    for (const transactionalId of IDS) {
      await session.ask('InitProducerId', 4, { transactionalId, transactionTimeoutMs: 60_000 });
    }
    for (const transactionalIdPattern of [...CHOSEN, 'a{1, 2}', 'a\\', ...classes, ...random]) {
      await session.ask('ListTransactions', 2, { transactionalIdPattern });
    }
  });
}

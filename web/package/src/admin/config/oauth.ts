// The ways in which a properties file can give an OAUTHBEARER token without a Java class of its own.
import { fileURLToPath } from 'node:url';
import { readAtMost } from '../../node/read.js';
import { AdminError, invalidConfig, unreachable } from '../errors.js';
import type { OAuthBearerOptions } from '../types.js';
import { decodeText } from './properties.js';
import { type Properties, readSmallFile, shown } from './source.js';

const ENDPOINT = 'sasl.oauthbearer.token.endpoint.url';
const CREDENTIALS = 'sasl.oauthbearer.client.credentials.client';
const CLASSES = ['sasl.login.callback.handler.class', 'sasl.oauthbearer.jwt.retriever.class'];
const SUPPORTED_CLASS =
  /^org\.apache\.kafka\..*\.(OAuthBearer(Unsecured)?LoginCallbackHandler|(Default|ClientCredentials|File)JwtRetriever)$/;
const UNSECURED_CLAIM = /^unsecuredLogin(String|Number|List)Claim_(.+)$/;
const DEFAULT_READ_TIMEOUT_MS = 30_000;
const MAX_ANSWER_BYTES = 1 << 20;
const DEFAULT_LIFETIME_SECONDS = '3600';
/** How much of a token's life passes before another is fetched. */
const REFRESH_POINT = 0.8;

type Jaas = Map<string, string>;
type TokenSource = () => string | Promise<string>;

export function readOAuthBearer(properties: Properties, jaas: Jaas): OAuthBearerOptions {
  const foreign = CLASSES.find(
    (name) => properties.get(name) && !SUPPORTED_CLASS.test(`${properties.get(name)}`),
  );
  if (foreign) {
    throw invalidConfig(
      `${foreign} names a Java class, which cannot run here. Remove it, and set ${ENDPOINT} ` +
        'to an OAuth token endpoint, or to the file: URL of a token',
    );
  }
  const extensions = [...jaas].flatMap(([name, value]) => {
    const [, extension] = /^(?:extension|unsecuredLoginExtension)_(.+)$/.exec(name) ?? [];
    return extension ? [[extension, value]] : [];
  });
  return {
    mechanism: 'OAUTHBEARER',
    token: tokenSource(properties, jaas),
    extensions: Object.fromEntries(extensions),
  };
}

function tokenSource(properties: Properties, jaas: Jaas): TokenSource {
  const endpoint = properties.get(ENDPOINT);
  if (endpoint === undefined) {
    if ([...jaas.keys()].some((name) => UNSECURED_CLAIM.test(name))) return () => unsecuredToken(jaas);
    throw invalidConfig(
      `OAUTHBEARER needs ${ENDPOINT}: an OAuth token endpoint, or the file: URL of a token`,
    );
  }
  const url = URL.canParse(endpoint) ? new URL(endpoint) : undefined;
  if (url?.protocol === 'file:' && url.host === '') {
    return async () =>
      decodeText(await readSmallFile(fileURLToPath(url), `${ENDPOINT} (${shown(endpoint)})`)).trim();
  }
  if (url && /^https?:$/.test(url.protocol) && url.username + url.password === '') {
    return cached(clientCredentials(url, properties, jaas));
  }
  throw invalidConfig(`${ENDPOINT} must start with https://, http:// or file:///, and hold no login`);
}

interface Grant {
  token: string;
  lifetimeMs: number;
}

/** RFC 6749, section 4.4. */
function clientCredentials(url: URL, properties: Properties, jaas: Jaas): () => Promise<Grant> {
  const id = properties.get(`${CREDENTIALS}.id`) ?? jaas.get('clientId');
  const secret = properties.get(`${CREDENTIALS}.secret`) ?? jaas.get('clientSecret');
  if (!id || !secret) {
    throw invalidConfig(
      `${ENDPOINT} needs ${CREDENTIALS}.id and .secret, or clientId and clientSecret in sasl.jaas.config`,
    );
  }
  const scope = properties.get('sasl.oauthbearer.scope') ?? jaas.get('scope');
  const isEncoded = properties.get('sasl.oauthbearer.header.urlencode')?.toLowerCase() === 'true';
  const login = [id, secret].map((part) => (isEncoded ? encodeURIComponent(part) : part)).join(':');
  const timeoutMs = properties.milliseconds('sasl.login.read.timeout.ms') ?? DEFAULT_READ_TIMEOUT_MS;
  const label = `the token endpoint ${url.origin}${url.pathname}`;
  return async () => {
    const response = await fetch(url, {
      method: 'POST',
      headers: {
        accept: 'application/json',
        authorization: `Basic ${Buffer.from(login).toString('base64')}`,
      },
      body: new URLSearchParams({ grant_type: 'client_credentials', ...(scope && { scope }) }),
      // The secret is for this address alone.
      redirect: 'manual',
      signal: AbortSignal.timeout(timeoutMs),
    }).catch((error) => {
      throw unreachable(
        `cannot reach ${label}: ${error.cause?.code ?? error.cause?.message ?? error.message}`,
      );
    });
    const answer = await readAtMost(response.body, MAX_ANSWER_BYTES)
      .then((bytes) => bytes && JSON.parse(new TextDecoder().decode(bytes)))
      .catch(() => undefined);
    if (response.ok && typeof answer?.access_token === 'string') {
      return { token: answer.access_token, lifetimeMs: 1000 * (Number(answer.expires_in) || 0) };
    }
    const reason = /^\w{1,40}$/.test(answer?.error ?? '')
      ? ` (${answer.error})`.replaceAll(secret, '[hidden]')
      : '';
    const message = `${label} gave no token: HTTP ${response.status}${reason}`;
    throw response.status >= 500
      ? unreachable(message)
      : new AdminError('SASL_AUTHENTICATION_FAILED', message);
  };
}

/** One token serves the logins to every broker. */
function cached(request: () => Promise<Grant>): TokenSource {
  let token: Promise<string>;
  let refreshAt = 0;
  async function refresh(): Promise<string> {
    const start = Date.now();
    let lifetimeMs = 0;
    refreshAt = Number.POSITIVE_INFINITY;
    try {
      const grant = await request();
      lifetimeMs = grant.lifetimeMs;
      return grant.token;
    } finally {
      refreshAt = start + REFRESH_POINT * lifetimeMs;
    }
  }
  return () => {
    if (Date.now() >= refreshAt) token = refresh();
    return token;
  };
}

/** The unsigned token that Kafka's clients make for development, and its brokers accept by default. */
function unsecuredToken(jaas: Jaas): string {
  const iat = Math.floor(Date.now() / 1000);
  const exp = iat + Number(jaas.get('unsecuredLoginLifetimeSeconds') ?? DEFAULT_LIFETIME_SECONDS);
  const claims = [...jaas].flatMap(([option, text]) => {
    const [, kind, name] = UNSECURED_CLAIM.exec(option) ?? [];
    // A list starts with its separator.
    const value = kind === 'List' ? text.slice(1).split(text[0]) : kind === 'Number' ? Number(text) : text;
    return name ? [[name, value]] : [];
  });
  const encoded = (part: object): string => Buffer.from(JSON.stringify(part)).toString('base64url');
  return `${encoded({ alg: 'none' })}.${encoded({ ...Object.fromEntries(claims), iat, exp })}.`;
}

import assert from 'node:assert/strict';
import { createHmac, pbkdf2Sync, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { describe, test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { inspect } from 'node:util';
import { readCommandConfig } from 'kafka-xray/admin';
import { scratchDirectory } from '../kafka/harness/processes.mjs';
import { ERROR, mockCluster, sampleData } from './support/mock-cluster.mjs';

const directory = scratchDirectory();
const path = (name) => fileURLToPath(new URL(`../fixtures/admin/${name}`, import.meta.url));
const text = (name) => readFileSync(path(name), 'utf8');
const inline = (pem) => pem.trim().replaceAll('\n', ' \\\n  ');

let files = 0;
function file(content) {
  const name = join(directory, `${++files}`);
  writeFileSync(name, content);
  return name;
}
const config = (...lines) => readCommandConfig(file(lines.join('\n')));

const SASL = 'security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN';
const OAUTH = 'security.protocol=SASL_PLAINTEXT\nsasl.mechanism=OAUTHBEARER';
const ENDPOINT = 'sasl.oauthbearer.token.endpoint.url';
const MODULE = 'sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required';
const TRUST = `security.protocol=SSL\nssl.truststore.location=${path('ca.crt')}`;
const keystore = (name) => `ssl.keystore.location=${path(name)}\nssl.keystore.password=store-secret`;

describe('the properties file', () => {
  test('is read as people write it', async () => {
    const content = [
      '# staging',
      '! old comment \\',
      ' security.protocol : sasl_plaintext ',
      'sasl.mechanism  scram-sha-512',
      'request.timeout.ms=1',
      'request.timeout.ms = 2000',
      'client.id=caf\\u00e9 éà',
      `${MODULE} \\`,
      "    username='al=ice' \\  ",
      '\tpassword = "p;a \\\\"s\\\\\\\\s#" ;',
    ].join('\r\n');
    // Java reads Latin-1, however the file was saved.
    const saved = [
      [content, 'Ã©Ã\xa0'],
      [`\uFEFF${content}`, 'Ã©Ã\xa0'],
      [Buffer.from(content, 'latin1'), 'éà'],
      [Buffer.from(`\uFEFF${content}`, 'utf16le'), 'éà'],
    ];
    for (const [bytes, accents] of saved) {
      const { sasl, clientId, requestTimeoutMs } = await readCommandConfig(file(bytes));
      assert.deepEqual(
        [sasl.mechanism, sasl.username, sasl.password],
        ['SCRAM-SHA-512', 'al=ice', 'p;a "s\\s#'],
      );
      assert.deepEqual([clientId, requestTimeoutMs], [`café ${accents}`, 2000]);
    }
  });

  test('what it leaves unset does not undo options that it is spread over', async () => {
    const own = { clientId: 'mine', timeoutMs: 5000, tls: true };
    assert.deepEqual({ ...own, ...(await config('client.id=theirs')) }, { ...own, clientId: 'theirs' });
  });

  test('each mistake says what to do, and shows no secret', async () => {
    const login = 'username="a" password="top-secret";';
    const cases = [
      [['security.protocol=SASL_SSL'], /default, GSSAPI, is not supported. Use one of PLAIN, SCRAM/],
      [[OAUTH], /OAUTHBEARER needs sasl.oauthbearer.token.endpoint.url/],
      [[OAUTH, 'sasl.login.callback.handler.class=com.example.Login'], /names a Java class/],
      [[OAUTH, `${ENDPOINT}=https://127.0.0.1/token`], /needs sasl.oauthbearer.client.credentials.client.id/],
      [[OAUTH, `${ENDPOINT}=https://a:top-secret@127.0.0.1/token`], /hold no login/],
      [[`${MODULE} ${login}`], /security.protocol is not; set it/],
      [[SASL], /sasl.jaas.config is not set. Write it as/],
      [[SASL, MODULE, login], /has no username.*end all but the last with a backslash/],
      [[SASL, `${MODULE} username="a" password="top-secret;`], /quote that is never closed/],
      [[SASL, `${MODULE} username="a" password="top"secret";"`], /option, number 3,/],
      [[`${SASL} \\`, `${MODULE} ${login}`], /sasl.mechanism PLAIN sasl.jaas.config… is not supported/],
      [[SASL, 'config.providers=env', `${MODULE} username="a" password="$\{env:P}";`], /config provider/],
      [[TRUST, 'ssl.keystore.location=C:\\users\\secret'], /line 3 has \\u without four hex digits/],
      [
        [TRUST, `ssl.truststore.location=${path('truststore.jks')}`, 'ssl.truststore.password=wrong-secret'],
        /ssl.truststore.password is missing or does not open/,
      ],
      [[TRUST, keystore('client.jks')], /ssl.key.password does not open/],
      [
        [TRUST, `ssl.truststore.location=${file(Buffer.from('cececece', 'hex'))}`],
        /JCEKS.*keytool -importkeystore/,
      ],
      [
        [TRUST, `ssl.truststore.location=${file(readFileSync(path('truststore.jks')).subarray(0, 99))}`],
        /is damaged/,
      ],
      [[TRUST, `ssl.truststore.location=${path('truststore.p12')}`], /ssl.truststore.password is missing or/],
      [
        [TRUST, `ssl.truststore.location=${join(directory, 'absent')}`],
        /cannot read ssl.truststore.location/,
      ],
      [[TRUST, 'ssl.keystore.type=PKCS11'], /PKCS11 is not supported. Use PEM, PKCS12 or JKS/],
      [[TRUST, keystore('client-rc2.p12')], /RC2.*openssl pkcs12 -legacy/],
      [
        [TRUST, keystore('client-keytool.p12'), 'ssl.key.password=wrong-secret'],
        /ssl.key.password does not open/,
      ],
      [[TRUST, keystore('client-encrypted.pem')], /ssl.key.password is missing or does not open/],
      [[TRUST, keystore('truststore.p12')], /holds no private key/],
      [[TRUST, `ssl.keystore.key=${text('client.pem')}`], /is not whole PEM/],
      [['request.timeout.ms=30s'], /positive number of milliseconds/],
    ];
    for (const [lines, message] of cases) {
      await assert.rejects(config(...lines), (error) => {
        assert.equal(error.code, 'INVALID_CONFIG');
        assert.match(error.message, message);
        assert.doesNotMatch(inspect(error).replaceAll(directory, ''), /(?<!\.)secret|MII/);
        return true;
      });
    }
  });

  test('a damaged store or file gives a clear error, or the right certificate', async () => {
    const store = readFileSync(path('client-3des.p12'));
    const properties = Buffer.from(`${SASL}\n${MODULE} \\\n username="a" password='b';`);
    let seed = 1;
    const random = (limit) => {
      seed = (seed * 48271) % 2147483647;
      return seed % limit;
    };
    const mutate = (bytes) => {
      const copy = Buffer.from(bytes.subarray(0, random(4) ? bytes.length : random(bytes.length) + 1));
      copy[random(random(2) ? copy.length : Math.min(64, copy.length))] = random(256);
      return copy;
    };
    const isClear = (error) => assert.equal(error.code, 'INVALID_CONFIG', error.stack);
    for (let round = 0; round < 60; round++) {
      await readCommandConfig(file(mutate(properties))).catch(isClear);
      await config(TRUST, keystore(''), `ssl.keystore.location=${file(mutate(store))}`).then(
        ({ tls }) => assert.equal(new X509Certificate(tls.cert).subject, 'CN=client'),
        isClear,
      );
    }
  });
});

describe('TLS', () => {
  const serving = (name, more) => ({ ...sampleData(), tls: { key: text(name), cert: text(name), ...more } });
  const mutual = { ca: text('ca.crt'), requestCert: true };
  const count = async (cluster, ...lines) =>
    (await cluster.admin(await config(...lines)).listTransactions()).transactions.length;

  test('every kind of store works, with mutual TLS', async (t) => {
    const cluster = await mockCluster(t, serving('broker.pem', mutual));
    const [key, chain] = text('client.pem').split(/(?<=-----END PRIVATE KEY-----)/);
    const stores = [
      [keystore('client.pem')],
      [keystore('client-encrypted.pem'), 'ssl.key.password=key-secret'],
      [keystore('client-openssl.p12')],
      [keystore('client-3des.p12')],
      [
        keystore('client.jks'),
        'ssl.key.password=key-secret',
        `ssl.truststore.location=${path('truststore.jks')}`,
      ],
      [
        keystore('client-keytool.p12'),
        `ssl.truststore.location=${path('truststore.p12')}`,
        'ssl.truststore.password=store-secret',
      ],
      [
        `ssl.keystore.key=${inline(key)}`,
        `ssl.keystore.certificate.chain=${inline(chain)}`,
        `ssl.truststore.certificates=${text('ca.crt').replaceAll('\n', '\\n')}`,
      ],
    ];
    for (const lines of stores) assert.equal(await count(cluster, TRUST, ...lines), 2);

    const truststore = { location: path('truststore.jks'), password: 'store-secret' };
    const locked = { location: path('client.jks'), password: 'store-secret' };
    const list = (keystore) => cluster.admin({ tls: { truststore, keystore } }).listTransactions();
    assert.equal((await list({ ...locked, keyPassword: 'key-secret' })).transactions.length, 2);
    await assert.rejects(list(locked), { code: 'INVALID_CONFIG' });
  });

  test('a broker that cannot be verified is sent nothing', async (t) => {
    const cluster = await mockCluster(t, serving('misnamed.pem'));
    const anyName = 'ssl.endpoint.identification.algorithm=';
    const untrusted = { code: 'TLS_FAILED', message: /signed by an authority in ssl.truststore.location/ };
    await assert.rejects(count(cluster, 'security.protocol=SSL'), untrusted);
    await assert.rejects(
      count(cluster, TRUST, `ssl.truststore.location=${path('other-ca.crt')}`, anyName),
      untrusted,
    );
    await assert.rejects(count(cluster, TRUST), {
      code: 'TLS_FAILED',
      message: /Use a name on its certificate/,
    });
    assert.deepEqual(cluster.requests, []);
    assert.equal(await count(cluster, TRUST, anyName), 2);
  });
});

describe('SASL', () => {
  const login = (mechanism) => ({ sasl: { mechanism, username: 'a,b=c', password: 'top-secret' } });
  async function saslCluster(t, authenticate) {
    const cluster = await mockCluster(t, sampleData());
    for (const broker of cluster.brokers) {
      broker.on.SaslHandshake = () => ({});
      broker.on.SaslAuthenticate = ({ authBytes }) => authenticate(Buffer.from(authBytes).toString());
    }
    return cluster;
  }

  test('a refusal is final, and a password that the broker repeats is hidden', async (t) => {
    const cluster = await saslCluster(t, (token) => ({
      errorCode: ERROR.SASL_AUTHENTICATION_FAILED,
      errorMessage: token,
    }));
    const admin = cluster.admin(login('PLAIN'));
    await assert.rejects(admin.listTransactions(), {
      code: 'SASL_AUTHENTICATION_FAILED',
      message: /\0a,b=c\0\[hidden\]$/,
    });
    assert.equal(cluster.received('SaslAuthenticate').length, 1);
    assert.doesNotMatch(inspect(admin, { depth: null, showHidden: true }), /secret/);
  });

  test('OAUTHBEARER takes its token from a file, or once from a token endpoint', async (t) => {
    const tokens = [];
    const cluster = await saslCluster(t, (token) => void tokens.push(token) ?? {});
    const logIn = async (...lines) => cluster.admin(await config(OAUTH, ...lines)).listTransactions();
    await logIn(`${ENDPOINT}=${pathToFileURL(file('\uFEFFfrom.a.file\r\n'))}`);
    assert.deepEqual(new Set(tokens.splice(0)), new Set(['n,,\x01auth=Bearer from.a.file\x01\x01']));

    const asked = [];
    const endpoint = createServer(async (request, response) => {
      asked.push([request.headers.authorization, await readText(request)]);
      if (request.url === '/moved') response.writeHead(307, { location: '/token' }).end();
      else if (request.url === '/strict') response.writeHead(401).end('{"error":"invalid_client"}');
      else if (request.url === '/huge') response.end(`{"access_token":"${'a'.repeat(1 << 20)}"}`);
      else response.end('{"access_token":"granted","expires_in":3600}');
    });
    await once(endpoint.listen(0, '127.0.0.1'), 'listening');
    t.after(() => endpoint.close().closeAllConnections());
    const at = (name) => `${ENDPOINT}=http://127.0.0.1:${endpoint.address().port}/${name}`;
    const client = `${MODULE} clientId="app" clientSecret="top-secret" scope="a b" extension_pool="p-1";`;
    await logIn(at('token'), client);
    assert.ok(tokens.length > 1);
    assert.deepEqual(new Set(tokens), new Set(['n,,\x01auth=Bearer granted\x01pool=p-1\x01\x01']));
    assert.deepEqual(asked, [[`Basic ${btoa('app:top-secret')}`, 'grant_type=client_credentials&scope=a+b']]);
    await assert.rejects(logIn(at('strict'), client), /gave no token: HTTP 401 \(invalid_client\)/);
    await assert.rejects(logIn(at('moved'), client), /HTTP 307/);
    await assert.rejects(logIn(at('huge'), client), /gave no token: HTTP 200/);
  });

  test('SCRAM checks the broker in turn', async (t) => {
    const scramServer = ({ password = 'top-secret', iterations = 4096, nonce }) => {
      let opening;
      return (token) => {
        if (token.startsWith('n,,')) {
          const challenge = `r=${nonce ?? /^n,,n=a=2Cb=3Dc,r=(.+)/.exec(token)[1]}x,s=c2FsdA==,i=${iterations}`;
          opening = `${token.slice(3)},${challenge}`;
          return { authBytes: Buffer.from(challenge) };
        }
        const key = createHmac('sha256', pbkdf2Sync(password, 'salt', iterations, 32, 'sha256'))
          .update('Server Key')
          .digest();
        const signature = createHmac('sha256', key)
          .update(`${opening},${token.split(',p=')[0]}`)
          .digest('base64');
        return { authBytes: Buffer.from(`v=${signature}`) };
      };
    };
    const logIn = async (server) => {
      const cluster = await saslCluster(t, scramServer(server));
      cluster.broker(2).isListed = false;
      return cluster.admin(login('SCRAM-SHA-256')).describeTransaction('billing');
    };
    assert.equal((await logIn({})).state, 'Ongoing');
    await assert.rejects(logIn({ password: 'a guess' }), /could not prove that it knows this password/);
    await assert.rejects(logIn({ nonce: 'replayed' }), /does not answer ours/);
    await assert.rejects(logIn({ iterations: 1 }), /asked for 1 SCRAM iterations/);
  });
});

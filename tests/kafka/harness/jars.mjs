// Resolves Apache Kafka with Maven. Run alone, it prints the 4.4 folder and then the 3.9 folder.
import { readFileSync, realpathSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { cachedFolder } from './cache.mjs';
import { run } from './processes.mjs';

const COPY_DEPENDENCIES = 'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies';

/** The folder that holds the jars of Kafka '4.4' (everything) or '3.9' (the client). */
export function kafkaJars(kafka = '4.4') {
  const pom = fileURLToPath(new URL(`kafka-${kafka}.pom.xml`, import.meta.url));
  return cachedFolder(`jars-${kafka}`, [readFileSync(pom, 'utf8')], (folder) =>
    run('mvn', ['-B', '-q', '-f', pom, COPY_DEPENDENCIES, `-DoutputDirectory=${folder}`]),
  );
}

if (process.argv[1] && realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  console.log(await kafkaJars('4.4'));
  console.log(await kafkaJars('3.9'));
}

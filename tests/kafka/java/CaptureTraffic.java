import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Makes the Java client's share of the captured traffic. Arguments: a plain and a SASL address. */
public class CaptureTraffic {
    private static final TopicPartition PAYMENTS = new TopicPartition("payments", 0);
    private static String bootstrap;

    public static void main(String[] args) throws Exception {
        bootstrap = args[0];
        try (var producer = transactional("payments", "payments-app")) {
            commitAndAbort(producer);
            pipeline(producer);
        }
        fence();
        try (var consumer = consumer("audit", "consumer")) {
            read(consumer, 40);
            consumer.commitSync();
        }
        try (var producer = producer("metrics", Map.of("acks", "0", "enable.idempotence", false))) {
            send(producer, "events", 3);
        }
        authenticate(args[1]);
        var abandoned = transactional("refunds", "refunds-app");
        abandoned.beginTransaction();
        send(abandoned, "payments", 3);
        try (var admin = Admin.create(settings("admin", Map.of()))) {
            admin.listTransactions().all().get();
            admin.describeTransactions(List.of("refunds")).all().get();
            admin.describeProducers(List.of(PAYMENTS)).all().get();
        }
        // Closing the producer would abort its transaction.
        Runtime.getRuntime().halt(0);
    }

    private static void commitAndAbort(KafkaProducer<String, String> producer) {
        producer.beginTransaction();
        send(producer, "payments", 40);
        producer.commitTransaction();
        producer.beginTransaction();
        send(producer, "payments", 20);
        producer.abortTransaction();
    }

    private static void pipeline(KafkaProducer<String, String> producer) {
        try (var consumer = consumer("ledger", "classic")) {
            read(consumer, 40);
            producer.beginTransaction();
            send(producer, "events", 2);
            producer.sendOffsetsToTransaction(Map.of(PAYMENTS, new OffsetAndMetadata(40)), consumer.groupMetadata());
            producer.commitTransaction();
        }
    }

    private static void fence() {
        try (var zombie = transactional("billing", "billing-old")) {
            zombie.beginTransaction();
            send(zombie, "events", 5);
            try (var successor = transactional("billing", "billing-new")) {
                successor.beginTransaction();
                send(successor, "events", 5);
                successor.commitTransaction();
            }
            try {
                zombie.commitTransaction();
            } catch (KafkaException expected) {
                return;
            }
            throw new IllegalStateException("The older instance was not fenced");
        }
    }

    private static void authenticate(String address) {
        Map<String, Object> sasl = Map.of(
            "bootstrap.servers", address,
            "security.protocol", "SASL_PLAINTEXT",
            "sasl.mechanism", "PLAIN",
            "sasl.jaas.config", "org.apache.kafka.common.security.plain.PlainLoginModule required "
                + "username=\"app\" password=\"test-password\";");
        try (var producer = producer("sasl-java", sasl)) {
            send(producer, "events", 1);
        }
    }

    private static void send(KafkaProducer<String, String> producer, String topic, int count) {
        for (int i = 0; i < count; i++) {
            producer.send(new ProducerRecord<>(topic, 0, "order-" + i, "{\"cents\":" + (100 + i) + "}"));
        }
        producer.flush();
    }

    private static void read(KafkaConsumer<String, String> consumer, int count) {
        consumer.subscribe(List.of(PAYMENTS.topic()));
        for (int seen = 0; seen < count; ) {
            seen += consumer.poll(Duration.ofMillis(200)).count();
        }
    }

    private static KafkaProducer<String, String> transactional(String id, String clientId) {
        var producer = producer(clientId, Map.of("transactional.id", id, "transaction.timeout.ms", 600_000));
        producer.initTransactions();
        return producer;
    }

    private static KafkaProducer<String, String> producer(String clientId, Map<String, Object> more) {
        var settings = settings(clientId, more);
        settings.put("linger.ms", 1000);
        return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    private static KafkaConsumer<String, String> consumer(String group, String protocol) {
        var settings = settings(group + "-app", Map.of(
            "group.id", group,
            "group.protocol", protocol,
            "isolation.level", "read_committed",
            "auto.offset.reset", "earliest",
            "enable.auto.commit", false));
        return new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
    }

    private static Map<String, Object> settings(String clientId, Map<String, Object> more) {
        Map<String, Object> settings = new HashMap<>(Map.of("bootstrap.servers", bootstrap, "client.id", clientId));
        settings.putAll(more);
        return settings;
    }
}

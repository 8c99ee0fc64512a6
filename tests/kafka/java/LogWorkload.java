import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.tools.DumpLogSegments;

/** Drives Kafka's own clients and DumpLogSegments: one JSON step in, one JSON answer out. */
public class LogWorkload {
    static final ObjectMapper JSON = new ObjectMapper();
    static final Map<String, KafkaProducer<byte[], byte[]>> PRODUCERS = new HashMap<>();
    static String bootstrap;
    static Admin admin;

    public static void main(String[] args) throws Exception {
        bootstrap = args[0];
        admin = Admin.create(Map.of("bootstrap.servers", bootstrap));
        var answers = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        var steps = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = steps.readLine()) != null; ) {
            answers.println(JSON.writeValueAsString(run(JSON.readTree(line))));
        }
        // Closing the producers would abort the transactions that were left open on purpose.
        Runtime.getRuntime().halt(0);
    }

    static Object run(JsonNode step) throws Exception {
        var producer = PRODUCERS.get(step.path("producer").asText());
        var partition = new TopicPartition(step.path("topic").asText(), 0);
        switch (step.get("do").asText()) {
            case "create" -> create(step);
            case "begin" -> producer.beginTransaction();
            case "send" -> send(producer, step);
            case "commit" -> producer.commitTransaction();
            case "abort" -> producer.abortTransaction();
            case "consume" -> consume(producer, partition, step);
            case "deleteRecords" -> admin
                .deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(step.get("offset").asLong())))
                .all().get();
            case "openTransactions" -> { return openTransactions(partition); }
            case "isEnding" -> { return isEnding(); }
            case "dump" -> { return dump(JSON.treeToValue(step.get("arguments"), String[].class)); }
            default -> throw new IllegalArgumentException(step.toString());
        }
        return null;
    }

    static Map<String, Object> config(JsonNode step) {
        Map<String, Object> config = new HashMap<>(Map.of("bootstrap.servers", bootstrap, "retry.backoff.ms", "5"));
        step.get("config").properties().forEach(it -> config.put(it.getKey(), it.getValue().asText()));
        return config;
    }

    static void create(JsonNode step) {
        var config = config(step);
        var producer = new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
        if (config.containsKey("transactional.id")) producer.initTransactions();
        PRODUCERS.put(step.get("producer").asText(), producer);
    }

    static void send(KafkaProducer<byte[], byte[]> producer, JsonNode step) throws Exception {
        var sent = new ArrayList<java.util.concurrent.Future<?>>();
        for (JsonNode it : step.get("records")) {
            Long timestamp = it.has("timestamp") ? it.get("timestamp").asLong() : null;
            var record = new ProducerRecord<>(
                step.get("topic").asText(), 0, timestamp, it.get("key").binaryValue(), it.get("value").binaryValue());
            for (JsonNode header : it.get("headers")) {
                record.headers().add(header.get("key").asText(), header.get("value").binaryValue());
            }
            sent.add(producer.send(record));
        }
        producer.flush();
        for (var result : sent) result.get();
    }

    /** Joins a group and commits an offset, inside the producer's transaction if there is one. */
    static void consume(KafkaProducer<byte[], byte[]> producer, TopicPartition partition, JsonNode step) {
        var bytes = new ByteArrayDeserializer();
        try (var consumer = new KafkaConsumer<>(config(step), bytes, bytes)) {
            consumer.subscribe(List.of(partition.topic()));
            while (consumer.assignment().isEmpty()) consumer.poll(Duration.ofMillis(50));
            var offsets = Map.of(partition, new OffsetAndMetadata(step.get("offset").asLong(), step.path("note").asText()));
            if (producer == null) consumer.commitSync(offsets);
            else producer.sendOffsetsToTransaction(offsets, consumer.groupMetadata());
        }
    }

    static Object openTransactions(TopicPartition partition) throws Exception {
        var state = admin.describeProducers(List.of(partition)).partitionResult(partition).get();
        return state.activeProducers().stream()
            .filter(it -> it.currentTransactionStartOffset().isPresent())
            .map(it -> Map.of("producerId", it.producerId(), "firstOffset", it.currentTransactionStartOffset().getAsLong()))
            .toList();
    }

    /** Whether the coordinator still has markers to write. */
    static boolean isEnding() throws Exception {
        var states = List.of(TransactionState.PREPARE_COMMIT, TransactionState.PREPARE_ABORT);
        return !admin.listTransactions(new ListTransactionsOptions().filterStates(states)).all().get().isEmpty();
    }

    static Object dump(String[] arguments) throws Exception {
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        var errors = System.err;
        System.setOut(new PrintStream(out, true, StandardCharsets.UTF_8));
        System.setErr(new PrintStream(err, true, StandardCharsets.UTF_8));
        try {
            DumpLogSegments.main(arguments);
        } finally {
            System.setErr(errors);
        }
        return Map.of("stdout", out.toString(StandardCharsets.UTF_8), "stderr", err.toString(StandardCharsets.UTF_8));
    }
}

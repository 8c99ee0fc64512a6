import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.internals.ProducerIdAndEpoch;

/**
 * Makes calls on real producers. Reads lines of `NAME TRANSACTIONAL_ID CALL TOPIC VALUE`, and
 * answers each with `ERROR STATE EPOCH`.
 */
public final class ScriptedProducers {
    private final Map<String, KafkaProducer<String, String>> producers = new HashMap<>();
    private final String bootstrap;

    private ScriptedProducers(String bootstrap) {
        this.bootstrap = bootstrap;
    }

    public static void main(String[] arguments) throws Exception {
        var program = new ScriptedProducers(arguments[0]);
        var input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            System.out.println(program.answer(line.split(" ")));
        }
    }

    private String answer(String[] words) throws Exception {
        if (words[2].equals("restart") && producers.containsKey(words[0])) {
            // With no time to spare, closing does not abort an open transaction.
            producers.remove(words[0]).close(Duration.ZERO);
        }
        var producer = producers.computeIfAbsent(words[0], name -> create(words[1]));
        Object manager = field(producer, "transactionManager");
        String error = "NONE";
        try {
            switch (words[2]) {
                case "initTransactions" -> producer.initTransactions();
                case "begin" -> producer.beginTransaction();
                case "send" -> producer.send(new ProducerRecord<>(words[3], 0, null, words[4])).get();
                case "commit" -> producer.commitTransaction();
                case "abort" -> producer.abortTransaction();
                default -> { }
            }
        } catch (ExecutionException failure) {
            error = name(failure);
            awaitErrorState(manager);
        } catch (RuntimeException failure) {
            error = name(failure);
        }
        synchronized (manager) {
            var identity = (ProducerIdAndEpoch) field(manager, "producerIdAndEpoch");
            return error + " " + field(manager, "currentState") + " " + identity.epoch;
        }
    }

    /** A send's future fails a moment before the transaction manager hears of it. */
    private static void awaitErrorState(Object manager) throws Exception {
        long deadline = System.currentTimeMillis() + 30_000;
        while (!field(manager, "currentState").toString().endsWith("_ERROR") && System.currentTimeMillis() < deadline) {
            Thread.sleep(1);
        }
    }

    private KafkaProducer<String, String> create(String transactionalId) {
        Map<String, Object> settings = Map.of(
            "bootstrap.servers", bootstrap,
            "transactional.id", transactionalId,
            "transaction.timeout.ms", 900_000,
            "linger.ms", 0,
            "retry.backoff.ms", 10);
        return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    private static String name(Throwable failure) {
        if (failure instanceof IllegalStateException) return "ILLEGAL_STATE";
        if (failure instanceof ApiException) return Errors.forException(failure).name();
        return failure.getCause() == null ? failure.getClass().getSimpleName() : name(failure.getCause());
    }

    private static Object field(Object owner, String name) throws ReflectiveOperationException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }
}

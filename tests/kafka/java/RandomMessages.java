import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Message;
import org.apache.kafka.common.protocol.ObjectSerializationCache;

/**
 * Prints, as JSON lines, messages of every type and version with the bytes that Kafka writes for
 * them. Arguments: SEED COUNT. Input lines "NAME VERSION" name those to leave out.
 *
 * <p>Samples are "random" (COUNT of them; the first is small), "defaults", and "probe": one field
 * holds what this version cannot carry, and Kafka either drops it or refuses.
 */
public class RandomMessages {
    private static final List<MessageSpec> SPECS = new ArrayList<>();

    private final MessageSpec spec;
    private final short version;

    RandomMessages(MessageSpec spec, short version) {
        this.spec = spec;
        this.version = version;
    }

    public static void main(String[] args) throws Exception {
        Set<String> skipped = Set.copyOf(new String(System.in.readAllBytes()).lines().toList());
        SPECS.addAll(MessageSpec.all());
        for (MessageSpec spec : SPECS) {
            for (short version : spec.versions()) {
                String label = spec.name() + " " + version;
                if (spec.kind().equals("header") || skipped.contains(label)) continue;
                long seed = (Long.parseLong(args[0]) * 31 + label.hashCode()) << 16;
                new RandomMessages(spec, version).printSamples(seed, Integer.parseInt(args[1]));
            }
        }
    }

    private void printSamples(long seed, int count) throws Exception {
        for (int index = 0; index < count; index++) {
            var filler = new MessageFiller(spec, version, new RandomValues(seed + index, index > 0));
            printReadBack("random", filler.filled(), filler.random());
        }
        var filler = new MessageFiller(spec, version, new RandomValues(seed - 1, false));
        print(sample("defaults", filler.empty()), filler.empty(), filler.random());
        printProbes(filler, List.of(), spec.json().path("fields"));
    }

    /** The expected value is what Kafka reads from its own bytes. */
    private void printReadBack(String sample, Message message, RandomValues random) throws Exception {
        Message readBack = (Message) spec.type().getConstructor().newInstance();
        readBack.read(new ByteBufferAccessor(ByteBuffer.wrap(write(message, version))), version);
        print(sample(sample, readBack), message, random);
    }

    private void printProbes(MessageFiller filler, List<JsonNode> parents, JsonNode fields) throws Exception {
        for (JsonNode field : fields) {
            List<JsonNode> path = new ArrayList<>(parents);
            path.add(field);
            boolean present = MessageSpec.covers(field.path("versions"), version);
            boolean nullable = MessageSpec.covers(field.path("nullableVersions"), version);
            if (present) printProbes(filler, path, spec.fieldsOf(field));
            else printProbe(filler, path, false);
            if (field.has("nullableVersions") && !(present && nullable)) printProbe(filler, path, true);
        }
    }

    private void printProbe(MessageFiller filler, List<JsonNode> path, boolean isNull) throws Exception {
        Message message = filler.withOnly(path, isNull);
        String field = String.join(".", path.stream().map(MessageSpec::javaName).toList());
        print(sample("probe", message).put("field", field), message, filler.random());
    }

    private ObjectNode sample(String sample, Message message) throws Exception {
        ObjectNode json = Json.object().put("sample", sample).put("kind", spec.kind());
        return json.put("name", spec.name()).put("version", version).set("body", new MessageJson(spec).of(message));
    }

    private void print(ObjectNode json, Message message, RandomValues random) throws Exception {
        try {
            byte[] body = write(message, version);
            json.set("bytes", Json.bytes(spec.kind().equals("stored") ? body : frame(body, random, json)));
        } catch (UnsupportedVersionException | NullPointerException refusal) {
            json.put("refusal", refusal.getClass().getSimpleName());
        }
        System.out.println(json);
    }

    /** Puts a size and a random header before `body`, and notes the header in `json`. */
    private byte[] frame(byte[] body, RandomValues random, ObjectNode json) throws Exception {
        ApiMessageType api = ApiMessageType.fromApiKey(spec.json().path("apiKey").shortValue());
        boolean isRequest = spec.kind().equals("request");
        String headerName = isRequest ? "RequestHeader" : "ResponseHeader";
        MessageSpec headerSpec = SPECS.stream().filter(other -> other.name().equals(headerName)).findAny().orElseThrow();
        short headerVersion = isRequest ? api.requestHeaderVersion(version) : api.responseHeaderVersion(version);
        Message header = new MessageFiller(headerSpec, headerVersion, random).filled();
        if (header instanceof RequestHeaderData request) {
            request.setRequestApiKey(api.apiKey()).setRequestApiVersion(version);
        }
        json.put("apiKey", api.apiKey()).set("header", new MessageJson(headerSpec).of(header));
        byte[] head = write(header, headerVersion);
        int size = head.length + body.length;
        return ByteBuffer.allocate(4 + size).putInt(size).put(head).put(body).array();
    }

    private static byte[] write(Message message, short version) {
        var cache = new ObjectSerializationCache();
        ByteBuffer buffer = ByteBuffer.allocate(message.size(cache, version));
        message.write(new ByteBufferAccessor(buffer), cache, version);
        return buffer.array();
    }
}

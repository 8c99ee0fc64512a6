import com.fasterxml.jackson.databind.JsonNode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Message;
import org.apache.kafka.common.protocol.types.RawTaggedField;

/** Fills Kafka's message classes with values that one version can carry. */
record MessageFiller(MessageSpec spec, short version, RandomValues random) {
    Message empty() throws Exception {
        return (Message) spec.type().getConstructor().newInstance();
    }

    Message filled() throws Exception {
        return fill(empty(), spec.json().path("fields"));
    }

    /** A message of defaults, but for the field at the end of `path`: null, or else a random value. */
    Message withOnly(List<JsonNode> path, boolean isNull) throws Exception {
        Message message = empty();
        Object struct = message;
        for (JsonNode field : path.subList(0, path.size() - 1)) {
            var slot = MessageSpec.slot(struct, field);
            Object child = spec.structClass(field).getConstructor().newInstance();
            slot.set(struct, isArray(field) ? collect(slot.getType(), List.of(child)) : child);
            struct = child;
        }
        JsonNode field = path.get(path.size() - 1);
        var slot = MessageSpec.slot(struct, field);
        slot.set(struct, isNull ? null : value(field, slot.getType()));
        return message;
    }

    private Message fill(Message struct, JsonNode fields) throws Exception {
        int nextTag = 0;
        for (JsonNode field : fields) {
            nextTag = Math.max(nextTag, field.path("tag").asInt(-1) + 1);
            if (!MessageSpec.covers(field.path("versions"), version)) continue;
            // A tagged field at its default is left off the wire, which needs testing too.
            if (field.has("tag") && random.oneIn(4)) continue;
            var slot = MessageSpec.slot(struct, field);
            boolean isNull = MessageSpec.covers(field.path("nullableVersions"), version) && random.oneIn(4);
            slot.set(struct, isNull ? null : value(field, slot.getType()));
        }
        if (spec.isFlexible(version) && random.oneIn(4)) addUnknownTags(struct, nextTag);
        return struct;
    }

    private void addUnknownTags(Message struct, int firstFree) {
        for (int tag : new int[] {firstFree, 127, 128, Integer.MAX_VALUE - 1}) {
            if (random.nextBoolean()) struct.unknownTaggedFields().add(new RawTaggedField(tag, random.bytes()));
        }
    }

    private Object value(JsonNode field, Class<?> javaType) throws Exception {
        if (!isArray(field)) return element(field, javaType);
        List<Object> elements = new ArrayList<>();
        int count = random.count(!spec.fieldsOf(field).isEmpty());
        while (elements.size() < count) elements.add(element(field, byte[].class));
        return collect(javaType, elements);
    }

    private Object element(JsonNode field, Class<?> javaType) throws Exception {
        return switch (MessageSpec.elementType(field)) {
            case "bool" -> random.nextBoolean();
            case "int8" -> (byte) random.integer(8);
            case "int16" -> (short) random.integer(16);
            case "uint16" -> (int) random.integer(16) & 0xffff;
            case "int32" -> (int) random.integer(32);
            case "uint32" -> random.integer(32) & 0xffffffffL;
            case "int64" -> random.integer(64);
            case "float64" -> random.float64();
            case "string" -> random.text();
            case "uuid" -> new Uuid(random.integer(64), random.integer(64));
            case "bytes" -> javaType == ByteBuffer.class ? ByteBuffer.wrap(random.bytes()) : random.bytes();
            // The record classes moved to another package after 3.9.
            case "records" -> Class.forName(javaType.getPackageName() + ".MemoryRecords")
                .getMethod("readableRecords", ByteBuffer.class)
                .invoke(null, ByteBuffer.wrap(random.bytes()));
            default -> fill((Message) spec.structClass(field).getConstructor().newInstance(), spec.fieldsOf(field));
        };
    }

    private static boolean isArray(JsonNode field) {
        return field.path("type").asText().startsWith("[]");
    }

    @SuppressWarnings("unchecked")
    private static Object collect(Class<?> javaType, List<Object> elements) throws Exception {
        if (javaType == List.class) return elements;
        var keyed = (Collection<Object>) javaType.getConstructor().newInstance();
        elements.forEach(keyed::add);
        return keyed;
    }
}

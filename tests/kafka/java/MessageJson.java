import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.ByteBuffer;
import java.util.Collection;
import org.apache.kafka.common.protocol.Message;

/** Prints every field of one of Kafka's message objects, whether a version carries it or not. */
record MessageJson(MessageSpec spec) {
    ObjectNode of(Message message) throws Exception {
        return struct(message, spec.json().path("fields"));
    }

    private ObjectNode struct(Message struct, JsonNode fields) throws Exception {
        ObjectNode json = Json.object();
        for (JsonNode field : fields) {
            json.set(MessageSpec.javaName(field), value(MessageSpec.slot(struct, field).get(struct), field));
        }
        for (var unknown : struct.unknownTaggedFields()) {
            ObjectNode entry = json.withArray("unknownTaggedFields").addObject();
            entry.put("tag", unknown.tag()).set("data", Json.bytes(unknown.data()));
        }
        return json;
    }

    private JsonNode value(Object value, JsonNode field) throws Exception {
        if (value == null) return Json.NODES.nullNode();
        if (value instanceof Collection<?> elements) {
            ArrayNode array = Json.NODES.arrayNode();
            for (Object element : elements) array.add(value(element, field));
            return array;
        }
        return switch (MessageSpec.elementType(field)) {
            case "bool" -> Json.NODES.booleanNode((Boolean) value);
            case "int8", "int16", "uint16", "int32", "uint32" -> Json.NODES.numberNode(((Number) value).longValue());
            case "int64" -> Json.int64((Long) value);
            case "float64" -> Json.float64((Double) value);
            case "string", "uuid" -> Json.NODES.textNode(value.toString());
            case "bytes" -> value instanceof ByteBuffer buffer ? Json.bytes(buffer) : Json.bytes((byte[]) value);
            case "records" -> Json.bytes((ByteBuffer) value.getClass().getMethod("buffer").invoke(value));
            default -> struct((Message) value, spec.fieldsOf(field));
        };
    }
}

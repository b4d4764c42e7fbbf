#include "lib/message.h"

#include "lib/path.h"

#include <limits.h>
#include <string.h>

size_t snax_frame_begin(snax_buffer *buffer, snax_message_type type)
{
    size_t begun = buffer->len;
    unsigned char header[sizeof(uint32_t) + 1] = {[sizeof(uint32_t)] = (unsigned char)type};
    snax_buffer_add(buffer, header, sizeof header);
    return begun;
}

void snax_frame_end(snax_buffer *buffer, size_t begun)
{
    uint32_t length = (uint32_t)(buffer->len - begun - sizeof length);
    memcpy(buffer->data + begun, &length, sizeof length);
}

int snax_frame_take(snax_message_type *type, snax_bytes *body, snax_bytes *pending)
{
    uint32_t length;
    if (pending->len <= sizeof length)
        return 0;
    memcpy(&length, pending->data, sizeof length);
    if (length == 0 || length > SNAX_MAX_FRAME || pending->data[sizeof length] > SNAX_MESSAGE_DONE)
        return -1;
    if (pending->len < sizeof length + length)
        return 0;
    *type = pending->data[sizeof length];
    *body = (snax_bytes){pending->data + sizeof length + 1, length - 1};
    pending->data += sizeof length + length;
    pending->len -= sizeof length + length;
    return 1;
}

static void put_param(snax_buffer *buffer, const snax_param *param)
{
    snax_put_text(buffer, param->name);
    snax_put_number(buffer, param->type);
    snax_put_text(buffer, param->fallback);
    snax_put_text(buffer, param->choices);
    snax_put_real(buffer, param->min);
    snax_put_real(buffer, param->max);
    snax_put_text(buffer, param->help);
}

static snax_param get_param(snax_reader *reader)
{
    snax_param param = {.name = snax_get_text(reader)};
    param.type = snax_get_small(reader, SNAX_PARAM_CHOICE);
    param.fallback = snax_get_text(reader);
    param.choices = snax_get_optional_text(reader);
    param.min = snax_get_real(reader);
    param.max = snax_get_real(reader);
    param.help = snax_get_text(reader);
    return param;
}

void snax_hello_put(snax_buffer *buffer, const snax_hello *hello)
{
    size_t begun = snax_frame_begin(buffer, SNAX_MESSAGE_HELLO);
    snax_put_text(buffer, hello->version);
    snax_put_text(buffer, hello->error);
    snax_put_text(buffer, hello->untraced);
    snax_put_text(buffer, hello->package);
    snax_put_number(buffer, hello->catalog.builders.count);
    SNAX_EACH (builder, hello->catalog.builders) {
        snax_put_text(buffer, builder->name);
        snax_put_text(buffer, builder->summary);
        snax_put_text(buffer, builder->identity);
        snax_put_text(buffer, builder->plugin);
        snax_put_text(buffer, builder->output);
        snax_put_number(buffer, builder->version);
        snax_put_number(buffer, builder->flags);
        snax_put_number(buffer, builder->params.count);
        SNAX_EACH (param, builder->params)
            put_param(buffer, param);
    }
    snax_put_number(buffer, hello->catalog.warnings.count);
    SNAX_EACH (code, hello->catalog.warnings)
        snax_put_text(buffer, *code);
    snax_frame_end(buffer, begun);
}

bool snax_hello_get(snax_hello *out, snax_arena *arena, snax_bytes body)
{
    snax_reader reader = {.rest = body};
    *out = (snax_hello){.version = snax_get_text(&reader)};
    out->error = snax_get_optional_text(&reader);
    out->untraced = snax_get_optional_text(&reader);
    out->package = snax_get_optional_text(&reader);
    for (size_t left = snax_get_count(&reader); left && !reader.broken; left--) {
        snax_builder_info builder = {.name = snax_get_text(&reader)};
        builder.summary = snax_get_text(&reader);
        builder.identity = snax_get_text(&reader);
        builder.plugin = snax_get_optional_text(&reader);
        builder.output = snax_get_optional_text(&reader);
        builder.version = snax_get_small(&reader, UINT_MAX);
        builder.flags = snax_get_small(&reader, UINT_MAX);
        for (size_t params = snax_get_count(&reader); params && !reader.broken; params--)
            SNAX_PUSH(arena, builder.params, get_param(&reader));
        SNAX_PUSH(arena, out->catalog.builders, builder);
    }
    for (size_t left = snax_get_count(&reader); left && !reader.broken; left--)
        SNAX_PUSH(arena, out->catalog.warnings, snax_get_text(&reader));
    return snax_reader_finished(&reader);
}

void snax_setting_put(snax_buffer *buffer, const snax_setting *setting)
{
    snax_put_number(buffer, setting->kind);
    snax_put_text(buffer, setting->text);
    snax_put_text(buffer, setting->value);
}

void snax_order_input_put(snax_buffer *buffer, const snax_order_input *input)
{
    snax_put_text(buffer, input->names.path);
    snax_put_text(buffer, input->names.source);
    snax_put_text(buffer, input->names.name);
    snax_put_text(buffer, input->names.local_path);
    snax_put_content(buffer, &input->content);
}

snax_hash snax_order_input_digest(const snax_order_input *input)
{
    snax_buffer buffer = {0};
    snax_order_input_put(&buffer, input);
    return snax_put_digest(&buffer);
}

const char *snax_order_input_ending(const snax_order_input *input)
{
    const char *name = snax_path_name(input->names.path);
    return name + strcspn(name, ".");
}

static void put_tool_context(snax_buffer *buffer, const snax_tool_context *context)
{
    snax_put_text(buffer, context->root);
    snax_put_text(buffer, context->state);
    snax_put_number(buffer, context->run);
    snax_put_number(buffer, context->versions);
    snax_put_number(buffer, context->full);
    snax_put_number(buffer, context->again);
}

static snax_tool_context get_tool_context(snax_reader *reader)
{
    snax_tool_context context = {.root = snax_get_optional_text(reader)};
    context.state = snax_get_optional_text(reader);
    context.run = snax_get_number(reader);
    context.versions = snax_get_number(reader);
    context.full = snax_get_small(reader, 1);
    context.again = snax_get_small(reader, 1);
    return context;
}

void snax_order_put(snax_buffer *buffer, const snax_order *order)
{
    size_t begun = snax_frame_begin(buffer, SNAX_MESSAGE_JOB);
    snax_put_text(buffer, order->builder);
    snax_put_text(buffer, order->script.path);
    snax_put_text(buffer, order->script.python);
    snax_put_text(buffer, order->objects);
    snax_put_text(buffer, order->scratch);
    snax_put_text(buffer, order->search_path);
    snax_put_strings(buffer, &order->values);
    snax_put_number(buffer, order->grouped);
    snax_put_number(buffer, order->nameless);
    snax_put_number(buffer, order->memory);
    put_tool_context(buffer, &order->tools);
    snax_put_number(buffer, order->settings.count);
    SNAX_EACH (setting, order->settings)
        snax_setting_put(buffer, setting);
    snax_put_number(buffer, order->inputs.count);
    SNAX_EACH (input, order->inputs)
        snax_order_input_put(buffer, input);
    snax_put_text(buffer, order->first_input);
    snax_put_text(buffer, order->program.name);
    snax_put_text(buffer, order->program.path);
    snax_put_content(buffer, &order->program.content);
    snax_frame_end(buffer, begun);
}

bool snax_order_get(snax_order *out, snax_arena *arena, snax_bytes body)
{
    snax_reader reader = {.rest = body};
    *out = (snax_order){.builder = snax_get_text(&reader)};
    out->script.path = snax_get_optional_text(&reader);
    out->script.python = snax_get_optional_text(&reader);
    out->objects = snax_get_text(&reader);
    out->scratch = snax_get_text(&reader);
    out->search_path = snax_get_text(&reader);
    out->values = snax_get_strings(arena, &reader);
    out->grouped = snax_get_small(&reader, 1);
    out->nameless = snax_get_small(&reader, 1);
    out->memory = snax_get_number(&reader);
    out->tools = get_tool_context(&reader);
    for (size_t left = snax_get_count(&reader); left && !reader.broken; left--) {
        snax_setting setting = {.kind = snax_get_small(&reader, SNAX_SETTING_TOOL)};
        setting.text = snax_get_text(&reader);
        setting.value = snax_get_optional_text(&reader);
        SNAX_PUSH(arena, out->settings, setting);
    }
    for (size_t left = snax_get_count(&reader); left && !reader.broken; left--) {
        snax_order_input input = {.names.path = snax_get_text(&reader)};
        input.names.source = snax_get_text(&reader);
        input.names.name = snax_get_text(&reader);
        input.names.local_path = snax_get_text(&reader);
        input.content = snax_get_content(&reader);
        SNAX_PUSH(arena, out->inputs, input);
    }
    out->first_input = snax_get_optional_text(&reader);
    out->program.name = snax_get_optional_text(&reader);
    out->program.path = snax_get_optional_text(&reader);
    out->program.content = snax_get_content(&reader);
    return snax_reader_finished(&reader);
}

static void put_fingerprint(snax_buffer *buffer, snax_fingerprint fingerprint)
{
    snax_put_number(buffer, fingerprint.words[0]);
    snax_put_number(buffer, fingerprint.words[1]);
}

static snax_fingerprint get_fingerprint(snax_reader *reader)
{
    uint64_t first = snax_get_number(reader);
    return (snax_fingerprint){{first, snax_get_number(reader)}};
}

void snax_ask_put(snax_buffer *buffer, const snax_ask *ask)
{
    size_t begun = snax_frame_begin(buffer, SNAX_MESSAGE_ASK);
    snax_put_number(buffer, ask->input);
    snax_put_number(buffer, ask->kind);
    snax_put_text(buffer, ask->name);
    snax_put_number(buffer, ask->mismatch);
    snax_put_number(buffer, ask->contents);
    snax_put_number(buffer, ask->cores);
    snax_put_number(buffer, ask->memory);
    snax_put_number(buffer, ask->held);
    snax_put_number(buffer, ask->announces);
    snax_put_number(buffer, ask->about);
    if (ask->about) {
        snax_put_content(buffer, &ask->object);
        put_fingerprint(buffer, ask->fingerprint);
    }
    snax_frame_end(buffer, begun);
}

bool snax_ask_get(snax_ask *out, snax_bytes body)
{
    snax_reader reader = {.rest = body};
    out->input = snax_get_number(&reader);
    out->kind = snax_get_small(&reader, SNAX_LAST_READ);
    out->name = snax_get_text(&reader);
    out->mismatch = snax_get_small(&reader, 1);
    out->contents = snax_get_small(&reader, 1);
    out->cores = snax_get_small(&reader, 1);
    out->memory = snax_get_number(&reader);
    out->held = snax_get_number(&reader);
    out->announces = snax_get_small(&reader, 1);
    out->about = (snax_object_ask)snax_get_small(&reader, SNAX_ASK_FINGERPRINT);
    out->object = out->about ? snax_get_content(&reader) : (snax_content){0};
    out->fingerprint = out->about ? get_fingerprint(&reader) : (snax_fingerprint){{0}};
    return snax_reader_finished(&reader);
}

void snax_answer_put(snax_buffer *buffer, const snax_answer *answer)
{
    size_t begun = snax_frame_begin(buffer, SNAX_MESSAGE_ANSWER);
    snax_put_content(buffer, &answer->seen);
    snax_put_text(buffer, answer->code);
    snax_put_text(buffer, answer->text);
    snax_put_strings(buffer, &answer->names);
    snax_put_number(buffer, answer->cores);
    snax_put_number(buffer, answer->contents.count);
    SNAX_EACH (content, answer->contents)
        snax_put_content(buffer, content);
    put_fingerprint(buffer, answer->fingerprint);
    snax_frame_end(buffer, begun);
}

bool snax_answer_get(snax_answer *out, snax_arena *arena, snax_bytes body)
{
    snax_reader reader = {.rest = body};
    *out = (snax_answer){.seen = snax_get_content(&reader)};
    out->code = snax_get_optional_text(&reader);
    out->text = snax_get_optional_text(&reader);
    out->names = snax_get_strings(arena, &reader);
    out->cores = snax_get_number(&reader);
    for (size_t left = snax_get_count(&reader); left && !reader.broken; left--)
        SNAX_PUSH(arena, out->contents, snax_get_content(&reader));
    out->fingerprint = get_fingerprint(&reader);
    return snax_reader_finished(&reader);
}

void snax_footprint_put(snax_buffer *buffer, const snax_footprint *footprint)
{
    size_t begun = snax_frame_begin(buffer, SNAX_MESSAGE_FOOTPRINT);
    snax_put_number(buffer, footprint->peak);
    snax_put_number(buffer, footprint->kept);
    snax_put_number(buffer, footprint->warm);
    snax_put_number(buffer, footprint->used_warm);
    snax_frame_end(buffer, begun);
}

bool snax_footprint_get(snax_footprint *out, snax_bytes body)
{
    snax_reader reader = {.rest = body};
    out->peak = snax_get_number(&reader);
    out->kept = snax_get_number(&reader);
    out->warm = snax_get_number(&reader);
    out->used_warm = snax_get_small(&reader, 1);
    return snax_reader_finished(&reader);
}

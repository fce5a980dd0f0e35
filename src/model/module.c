#include "model/module.h"

#include "base/writer.h"

enum {
	RECORDED_ID_SIZE = 20
};

struct build_id build_id_from(const void *bytes, size_t size)
{
	struct build_id id = {.size = MIN(size, sizeof(id.bytes))};
	if (size)
		memcpy(id.bytes, bytes, id.size);
	return id;
}

const char *build_id_format(const struct build_id *id, char text[BUILD_ID_TEXT_SIZE])
{
	char *end = text;
	for (size_t i = 0; i < id->size; i++)
		end = put_hex(end, id->bytes[i], 2, '0');
	*end = 0;
	return text;
}

bool build_id_matches(const struct build_id *recorded, const struct build_id *found)
{
	bool padded_or_cut = recorded->size == RECORDED_ID_SIZE;
	return found->size && (padded_or_cut || recorded->size == found->size) &&
	       memcmp(recorded->bytes, found->bytes, recorded->size) == 0;
}

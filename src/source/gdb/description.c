#include "source/gdb/description.h"

#include <expat.h>

#include "base/sort.h"

enum {
	MOST_DOCUMENTS = 64,
	LARGEST_REGISTER = 1 << 16,
};

struct reader {
	struct description *description;
	struct session *session;
	struct pm_error *error;
	uint64_t next_number;
	unsigned documents;
	bool is_in_architecture;
	char architecture[64];
};

static struct pm_error *read_document(struct reader *reader, const char *object, const char *name);

static const char *attribute(const char **attributes, const char *name)
{
	for (; *attributes; attributes += 2) {
		if (strcmp(attributes[0], name) == 0)
			return attributes[1];
	}
	return "";
}

static uint64_t number_attribute(const char **attributes, const char *name, uint64_t fallback)
{
	const char *text = attribute(attributes, name);
	return *text ? strtoull(text, NULL, 0) : fallback;
}

// "aarch64" comes before "arm", and a feature's name is surer than the architecture's.
static const char *family_in(const char *name)
{
	static const char *const families[] = {"aarch64", "arm", "riscv", "i386", "xtensa"};
	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		if (strstr(name, families[i]))
			return families[i];
	}
	return NULL;
}

static struct pm_error *take_element(struct reader *reader, const char *element,
				     const char **attributes)
{
	struct description *description = reader->description;
	const char *name = attribute(attributes, "name");
	reader->is_in_architecture = strcmp(element, "architecture") == 0;
	if (strcmp(element, "xi:include") == 0)
		return read_document(reader, "features", attribute(attributes, "href"));
	if (strcmp(element, "feature") == 0) {
		description->family = description->family ?: family_in(name);
		description->is_m_profile |= strstr(name, "m-profile") != NULL;
	} else if (strcmp(element, "reg") == 0) {
		struct described_register added = {
			number_attribute(attributes, "regnum", reader->next_number),
			MIN(number_attribute(attributes, "bitsize", 0), LARGEST_REGISTER) / 8,
			arena_text(&description->storage, text_of(name))};
		reader->next_number = added.number + 1;
		TRY_ALLOC(added.name && vec_push(&description->registers, added));
	} else if (strcmp(element, "memory") == 0 &&
		   strcmp(attribute(attributes, "type"), "ram") == 0) {
		uint64_t start = number_attribute(attributes, "start", 0);
		TRY_ALLOC(vec_push(
			&description->ram,
			(struct ram_range){
				start,
				saturating_add(start, number_attribute(attributes, "length", 0))}));
	} else if (strcmp(element, "thread") == 0) {
		struct described_thread added = {
			session_parse_thread(reader->session, text_of(attribute(attributes, "id"))),
			arena_text(&description->storage, text_of(name))};
		TRY_ALLOC(added.name && vec_push(&description->threads, added));
	}
	return NULL;
}

static void on_element(void *context, const char *element, const char **attributes)
{
	struct reader *reader = context;
	if (reader->error)
		return;
	struct pm_error *error = take_element(reader, element, attributes);
	reader->error = error;
}

static void on_text(void *context, const char *text, int length)
{
	struct reader *reader = context;
	size_t used = strlen(reader->architecture);
	if (reader->is_in_architecture)
		memcpy(reader->architecture + used, text,
		       MIN((size_t)length, sizeof(reader->architecture) - 1 - used));
}

DEFINE_GUARD(XML_ParserFree, struct XML_ParserStruct)

static struct pm_error *read_document(struct reader *reader, const char *object, const char *name)
{
	const char *server = reader->session->link.name;
	if (++reader->documents > MOST_DOCUMENTS || strpbrk(name, "$#:}*"))
		return error_new(PM_ERROR_BAD_DATA, "%s: its description cannot include %s", server,
				 name);
	AUTO(writer_deinit) struct writer document = {0};
	TRY(session_read_document(reader->session, object, name, &document));
	struct text text = writer_text(&document);
	while (text.length && text.at[0] != '<')
		text = text_after(text, 1);
	OWNED(XML_ParserFree) struct XML_ParserStruct *parser = XML_ParserCreate(NULL);
	TRY_ALLOC(parser);
	XML_SetUserData(parser, reader);
	XML_SetStartElementHandler(parser, on_element);
	XML_SetCharacterDataHandler(parser, on_text);
	bool is_sound = !text.length ||
			XML_Parse(parser, text.at, (int)strnlen(text.at, text.length), true) ==
				XML_STATUS_OK;
	// A list of threads or memory is of use as far as it goes. Registers must all be there.
	if (reader->error || is_sound || !*name)
		return TAKE(reader->error);
	return error_new(PM_ERROR_BAD_DATA, "%s: line %lu of its %s: %s", server,
			 XML_GetCurrentLineNumber(parser), name,
			 XML_ErrorString(XML_GetErrorCode(parser)));
}

struct pm_error *description_read(struct description *description, struct session *session)
{
	struct reader reader = {description, session};
	if (session->has_features)
		TRY(read_document(&reader, "features", "target.xml"));
	if (session->has_memory_map)
		TRY(read_document(&reader, "memory-map", ""));
	struct text architecture = text_of(reader.architecture);
	architecture = text_trim(text_take_until(&architecture, '\n'));
	if (!description->family && architecture.length)
		TRY_ALLOC(description->family =
				  family_in(reader.architecture)
					  ?: arena_text(&description->storage, architecture));
	TRY_ALLOC(vec_sort_by_key(&description->registers));
	return NULL;
}

struct pm_error *description_read_threads(struct description *description, struct session *session)
{
	description->threads.count = 0;
	return session->has_threads_list
		       ? read_document(&(struct reader){description, session}, "threads", "")
		       : NULL;
}

void description_deinit(struct description *description)
{
	vec_free(&description->registers);
	vec_free(&description->ram);
	vec_free(&description->threads);
	arena_deinit(&description->storage);
}

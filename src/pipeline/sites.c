#include "pipeline/sites.h"

#include "symbolize/symbolizer.h"

uint32_t sites_locate_anew(struct sites *sites, uint64_t pc, unsigned flags)
{
	struct workspace *workspace = sites->workspace;
	const struct address_space *space =
		flags & FRAME_KERNEL ? &sites->spaces.kernel : sites->space;
	uint64_t lookup = frame_lookup_address(pc, flags);
	const struct mapping *mapping =
		flags & FRAME_ELSEWHERE ? NULL : address_spaces_find(&sites->spaces, space, lookup);
	struct location location = {.address = pc, .flags = flags & ~FRAME_ELSEWHERE};
	if (mapping) {
		location.module = mapping->module;
		location.address = pc - mapping->start + mapping->offset;
	}
	if (space->has_jitdump &&
	    workspace->profile.modules.at[location.module]->kind == MODULE_JIT) {
		// This holds for the moment only, so it stays out of the cache.
		location.variant = symbolizer_jit_variant(workspace->symbolizer, location.module,
							  lookup, sites->time);
		return profile_location(&workspace->profile, location);
	}
	// This is only a head start, and naming will meet any failure again.
	if (workspace->profile.modules.at[location.module]->kind == MODULE_KERNEL)
		pm_error_free(symbolizer_expect_kernel(workspace->symbolizer, location.module));
	uint32_t id = profile_location(&workspace->profile, location);
	uint64_t owner = sites_owner(sites, flags);
	if (id != NO_ID)
		*sites_slot(sites, pc, owner) = (struct site_slot){pc, owner, .location = id};
	return id;
}

static struct pm_error *find_rule(struct code_map *map, uint64_t address, const struct rule **ret)
{
	struct sites *sites = CONTAINER_OF(map, struct sites, code);
	// A process can switch between 32-bit and 64-bit code.
	uint64_t owner = sites_owner(sites, SITE_RULE | (sites->arch->word_size == 4));
	struct site_slot *slot = sites_slot(sites, address, owner);
	if (LIKELY(slot->address == address && slot->owner == owner)) {
		*ret = slot->rule;
		return NULL;
	}
	const struct mapping *mapping = address_spaces_find(&sites->spaces, sites->space, address);
	TRY(unwinder_rule(sites->workspace->unwinder, sites->arch,
			  mapping ? mapping->module : NO_MODULE,
			  mapping ? address - mapping->start + mapping->offset : address, ret));
	*slot = (struct site_slot){address, owner, .rule = *ret};
	return NULL;
}

struct pm_error *sites_init(struct sites *sites, struct workspace *workspace)
{
	*sites = (struct sites){.code = {find_rule}, .workspace = workspace};
	TRY_ALLOC(sites->slots = calloc(SITE_SLOTS, sizeof(*sites->slots)));
	return NULL;
}

void sites_deinit(struct sites *sites)
{
	address_spaces_clear(&sites->spaces);
	free(sites->slots);
}

// Folded stacks: "thread;root;...;leaf WEIGHT", sorted bytewise by stack.
#include <errno.h>

#include "output/formats.h"
#include "output/graphs.h"

enum {
	// Visits jump about among the nodes, so each one's data is asked for this many earlier.
	FETCH_AHEAD = 24
};

struct pm_error *folded_write(const struct call_tree *tree, size_t entry_count,
			      const uint64_t *const *columns, size_t count, struct writer *out)
{
	AUTO_VEC visit_vec visits = {0};
	TRY(call_tree_order(tree, entry_count, ORDER_AS_FOLDED, &visits));

	AUTO(writer_deinit) struct writer path = {0};
	AUTO_VEC u64_vec length_at_depth = {0};
	TRY_ALLOC(vec_push(&length_at_depth, 0));
	vec_each(visit, &visits) {
		if (visits.at + visits.count - visit > FETCH_AHEAD) {
			struct visit later = visit[FETCH_AHEAD];
			__builtin_prefetch(&tree->nodes.at[later.node]);
			for (size_t i = 0; later.is_line && i < count; i++)
				__builtin_prefetch(&columns[i][later.node]);
		}
		struct text name = tree->labels.at[tree->nodes.at[visit->node].label].text;
		path.size = length_at_depth.at[visit->depth - 1];
		if (visit->is_line) {
			write_bytes(out, path.data, path.size);
			write_text(out, name);
			for (size_t i = 0; i < count; i++) {
				write_char(out, ' ');
				write_decimal(out, columns[i][visit->node]);
			}
			write_char(out, '\n');
			continue;
		}
		write_text(&path, name);
		write_char(&path, ';');
		length_at_depth.count = visit->depth;
		TRY_ALLOC(path.failure != ENOMEM && vec_push(&length_at_depth, path.size));
	}
	return NULL;
}

static struct pm_error *folded_finish(struct output *output, const struct summary *summary)
{
	AUTO(call_tree_deinit) struct call_tree tree = {0};
	enum labelling labelling = output->options->marks ? LABEL_FOLDED_WITH_MARKS : LABEL_FOLDED;
	TRY(call_tree_build(&tree, summary, (struct call_tree_options){labelling}));
	return folded_write(&tree, summary->entry_count, (const uint64_t *const[]){tree.self}, 1,
			    output->out);
}

const struct output_format folded_output_format = {"folded", ".folded", .finish = folded_finish};

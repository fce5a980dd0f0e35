// Calls through every kind of PLT stub.
void imported(void);
void also_pointed_to(void);

static void chosen(void)
{
}

static void (*resolve(void))(void)
{
	return chosen;
}

__attribute__((ifunc("resolve"), visibility("hidden"))) void indirect(void);

void (*call_all(void))(void)
{
	imported();
	also_pointed_to();
	indirect();
	return also_pointed_to;
}

#include "app/gui/panes/completer.h"

#include "app/gui/model/vocabulary.h"
#include "app/gui/widgets/lookup.h"

enum { FEWEST_LETTERS = 2, MAX_SIGNATURE_CHARACTERS = 40 };

/* The key of the Offer that a list of proposals is made from. */
#define OFFER "offer"

/* A proposal */

G_DECLARE_FINAL_TYPE(UopvizProposal, uopviz_proposal, UOPVIZ, PROPOSAL, GObject)

struct _UopvizProposal {
  GObject parent;
  GPtrArray *words; /* which keeps `word` */
  const Word *word;
};

G_DEFINE_FINAL_TYPE_WITH_CODE(UopvizProposal, uopviz_proposal, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(GTK_SOURCE_TYPE_COMPLETION_PROPOSAL, NULL))

static void finalize_proposal(GObject *object) {
  g_ptr_array_unref(UOPVIZ_PROPOSAL(object)->words);
  G_OBJECT_CLASS(uopviz_proposal_parent_class)->finalize(object);
}

static void uopviz_proposal_class_init(UopvizProposalClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize_proposal;
}

static void uopviz_proposal_init(UopvizProposal *self) {
}

/* The provider */

G_DECLARE_FINAL_TYPE(UopvizCompleter, uopviz_completer, UOPVIZ, COMPLETER, GObject)

struct _UopvizCompleter {
  GObject parent;
  UopvizState *state;
  gboolean for_rules;
  GWeakRef context; /* the latest */
};

typedef struct {
  GPtrArray *words;
  gsize fewest_letters;
} Offer;

static void offer_free(gpointer data) {
  g_ptr_array_unref(((Offer *)data)->words);
  g_free(data);
}

/* Those that start as typed, then in either case, then those that only contain it. */
enum { N_RANKS = 3 };

static guint rank_of(const char *word, const char *typed) {
  if (g_str_has_prefix(word, typed))
    return 0;
  if (g_ascii_strncasecmp(word, typed, strlen(typed)) == 0)
    return 1;
  return strlen(typed) > FEWEST_LETTERS && strstr(word, typed) != NULL ? 2 : N_RANKS;
}

static void refilter(GtkSourceCompletionProvider *provider, GtkSourceCompletionContext *context,
                     GListModel *model) {
  const Offer *offer = g_object_get_data(G_OBJECT(model), OFFER);
  g_autofree char *typed = gtk_source_completion_context_get_word(context);
  g_autoptr(GPtrArray) proposals = g_ptr_array_new_with_free_func(g_object_unref);
  gboolean is_wanted = strlen(typed) >= offer->fewest_letters && !g_ascii_isdigit(*typed);
  for (guint rank = 0; is_wanted && rank < N_RANKS; rank++) {
    for (guint i = 0; i < offer->words->len; i++) {
      const Word *word = offer->words->pdata[i];
      if (rank_of(word->text, typed) != rank)
        continue;
      UopvizProposal *proposal = g_object_new(uopviz_proposal_get_type(), NULL);
      proposal->words = g_ptr_array_ref(offer->words);
      proposal->word = word;
      g_ptr_array_insert(proposals, g_str_equal(word->text, typed) ? 0 : -1, proposal);
    }
  }
  g_list_store_splice(G_LIST_STORE(model), 0, g_list_model_get_n_items(model), proposals->pdata,
                      proposals->len);
}

static GListModel *populate(GtkSourceCompletionProvider *provider,
                            GtkSourceCompletionContext *context, GError **error) {
  UopvizCompleter *self = UOPVIZ_COMPLETER(provider);
  g_weak_ref_set(&self->context, context);
  GtkTextIter start, begin, end, finish;
  gtk_source_completion_context_get_bounds(context, &begin, &end);
  gtk_text_buffer_get_bounds(gtk_text_iter_get_buffer(&begin), &start, &finish);
  g_autofree char *head = gtk_text_iter_get_text(&start, &begin);
  g_autofree char *tail = gtk_text_iter_get_text(&end, &finish);
  g_autofree char *text = g_strjoin(" ", head, tail, NULL);
  const char *before = strrchr(head, '\n') != NULL ? strrchr(head, '\n') + 1 : head;
  gboolean is_asked_for = g_str_has_suffix(before, ".") || g_str_has_suffix(before, "@") ||
                          gtk_source_completion_context_get_activation(context) ==
                              GTK_SOURCE_COMPLETION_ACTIVATION_USER_REQUESTED;
  Offer offer = {self->for_rules
                     ? vocabulary_for_rules(uopviz_state_draft(self->state)->recipe, text, before)
                     : vocabulary_for_kernel(text, before),
                 is_asked_for ? 0 : FEWEST_LETTERS};
  GListModel *model = G_LIST_MODEL(g_list_store_new(uopviz_proposal_get_type()));
  g_object_set_data_full(G_OBJECT(model), OFFER, g_memdup2(&offer, sizeof offer), offer_free);
  refilter(provider, context, model);
  return model;
}

static gboolean is_trigger(GtkSourceCompletionProvider *provider, const GtkTextIter *place,
                           gunichar typed) {
  return typed == '.' || (typed == '@' && UOPVIZ_COMPLETER(provider)->for_rules);
}

static char *abridge(const char *signature) {
  return strlen(signature) > MAX_SIGNATURE_CHARACTERS
             ? g_strdup_printf("%.*s…)", MAX_SIGNATURE_CHARACTERS, signature)
             : g_strdup(signature);
}

static void display(GtkSourceCompletionProvider *provider, GtkSourceCompletionContext *context,
                    GtkSourceCompletionProposal *proposal, GtkSourceCompletionCell *cell) {
  const Word *word = UOPVIZ_PROPOSAL(proposal)->word;
  GtkSourceCompletionColumn column = gtk_source_completion_cell_get_column(cell);
  g_autofree char *after = word->signature != NULL ? abridge(word->signature) : NULL;
  const char *text = NULL;
  if (column == GTK_SOURCE_COMPLETION_COLUMN_TYPED_TEXT)
    text = word->text;
  else if (column == GTK_SOURCE_COMPLETION_COLUMN_AFTER)
    text = after != NULL ? after : word->kind;
  gtk_source_completion_cell_set_text(cell, text);
}

static void activate(GtkSourceCompletionProvider *provider, GtkSourceCompletionContext *context,
                     GtkSourceCompletionProposal *proposal) {
  g_autofree char *word = g_strdup(UOPVIZ_PROPOSAL(proposal)->word->text);
  GtkTextIter begin, end;
  if (!gtk_source_completion_context_get_bounds(context, &begin, &end))
    return;
  GtkTextBuffer *buffer = gtk_text_iter_get_buffer(&begin);
  gtk_text_buffer_begin_user_action(buffer);
  gtk_text_buffer_delete(buffer, &begin, &end);
  gtk_text_buffer_insert(buffer, &begin, word, -1);
  gtk_text_buffer_end_user_action(buffer);
}

/* No word is selected until the user moves to one, so that Enter still ends the line. */
static gboolean take_first_word(GtkWidget *view, GVariant *unused, gpointer self) {
  g_autoptr(GtkSourceCompletionContext) context = g_weak_ref_get(&UOPVIZ_COMPLETER(self)->context);
  g_autoptr(GObject) first = context != NULL && widget_find_on_view(view, GTK_TYPE_POPOVER) != NULL
                                 ? g_list_model_get_item(G_LIST_MODEL(context), 0)
                                 : NULL;
  if (first == NULL)
    return FALSE;
  GtkSourceCompletion *completion = gtk_source_view_get_completion(GTK_SOURCE_VIEW(view));
  activate(self, context, GTK_SOURCE_COMPLETION_PROPOSAL(first));
  gtk_source_completion_hide(completion);
  return TRUE;
}

static void init_provider(GtkSourceCompletionProviderInterface *provider) {
  provider->populate = populate;
  provider->refilter = refilter;
  provider->is_trigger = is_trigger;
  provider->display = display;
  provider->activate = activate;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(UopvizCompleter, uopviz_completer, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(GTK_SOURCE_TYPE_COMPLETION_PROVIDER,
                                                    init_provider))

static void finalize(GObject *object) {
  g_weak_ref_clear(&UOPVIZ_COMPLETER(object)->context);
  G_OBJECT_CLASS(uopviz_completer_parent_class)->finalize(object);
}

static void uopviz_completer_class_init(UopvizCompleterClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
}

static void uopviz_completer_init(UopvizCompleter *self) {
}

void completer_install(GtkSourceView *view, UopvizState *state, gboolean for_rules) {
  g_autoptr(UopvizCompleter) self = g_object_new(uopviz_completer_get_type(), NULL);
  self->state = state;
  self->for_rules = for_rules;
  GtkSourceCompletion *completion = gtk_source_view_get_completion(view);
  g_object_set(completion, "show-icons", FALSE, "page-size", 8, NULL);
  gtk_source_completion_add_provider(completion, GTK_SOURCE_COMPLETION_PROVIDER(self));
  GtkEventController *keys = gtk_shortcut_controller_new();
  gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
  gtk_shortcut_controller_add_shortcut(
      GTK_SHORTCUT_CONTROLLER(keys),
      gtk_shortcut_new(
          gtk_keyval_trigger_new(GDK_KEY_Tab, 0),
          gtk_callback_action_new(take_first_word, g_object_ref(self), g_object_unref)));
  gtk_widget_add_controller(GTK_WIDGET(view), keys);
}

#include "triage/json.h"

#include "triage/record.h"
#include "words/evidence.h"
#include "json/optional.h"
#include "json/records.h"

static json *names_record(const name_list *names)
{
    json *list = json_list();
    for (size_t i = 0; i < names->count; i++)
        json_append(list, json_text(names->items[i]));
    return list;
}

static json *bucket_record(const struct triage *triage, const struct bucket *bucket)
{
    const struct core_record *example = bucket->example;
    json *record = json_record(), *members = json_list(), *others = json_list();
    json_set(record, "signature", signature_record(example->signature, example->signature_version));
    for (size_t i = 0; i < bucket->other_faults.count; i++) {
        const struct other_fault *other = &bucket->other_faults.items[i];
        json *fault = json_record();
        json_set(fault, "signature", signature_record(other->signature, other->signature_version));
        json_set(fault, "known", triage->has_known ? json_flag(other->is_known) : NULL);
        json_append(others, fault);
    }
    json_set(record, "other_faults", others);
    json_set(record, "count", json_count(bucket->members.count));
    json_set(record, "known", triage->has_known ? json_flag(bucket->is_known) : NULL);
    json_set(record, "verdict", json_text(verdict_name(example->verdict)));
    json_set(record, "summary", json_text(example->summary));
    json_set(record, "place", json_text(example->place));
    json_set(record, "first_time", json_text(bucket->first_time));
    json_set(record, "last_time", json_text(bucket->last_time));
    json_set(record, "hosts", names_record(&bucket->hosts));
    json_set(record, "gpus", names_record(&bucket->gpus));
    json_set(record, "example", member_record(example));
    for (size_t i = 0; i < bucket->members.count; i++)
        json_append(members, member_record(bucket->members.items[i]));
    json_set(record, "members", members);
    return record;
}

static json *job_record(const struct job_cores *job)
{
    json *record = json_record(), *camps = json_list();
    for (size_t i = 0; i < job->camps.count; i++) {
        json *camp = json_record();
        json_set(camp, "name", json_text(job->camps.items[i].exchange->name));
        json_set(camp, "type", json_text(job->camps.items[i].exchange->type));
        json_set(camp, "ranks", json_count(job->camps.items[i].members.count));
        json_append(camps, camp);
    }
    json_set(record, "name", json_text(job->name));
    json_set(record, "cores", json_count(job->members.count));
    json_set(record, "first_time", json_text(job->first_time));
    json_set(record, "last_time", json_text(job->last_time));
    json_set(record, "conclusion", json_text(job->conclusion));
    json_set(record, "collectives", camps);
    return record;
}

static json *side_record(const struct evidence_side *side)
{
    json *record = json_record();
    json_set(record, "name", json_text(side->name));
    json_set(record, "type", json_text(side->type));
    json_set(record, "place", json_text(side->place));
    json_set(record, "number", json_decimal(side->number));
    return record;
}

static json *evidence_record(const struct suspect *suspect)
{
    json *list = json_list();
    for (const struct evidence *one = suspect->evidence;
         one && one < suspect->evidence + suspect->evidence_count; one++) {
        json *record = json_record();
        struct text text = {0};
        add_evidence(&text, one);
        json_set(record, "kind", json_text(evidence_kind_name(one->kind)));
        json_set(record, "text", json_take_text(&text));
        json_set(record, "own", side_record(&one->own));
        json_set(record, "usual", side_record(&one->usual));
        json_set(record, "others", json_count(one->others));
        json_set(record, "part",
                 one->kind == EVIDENCE_OTHER_COLLECTIVE ? json_text(collective_part_name(one->part)) : NULL);
        json_set(record, "block", json_optional(one->block));
        json_set(record, "seen", json_decimal(one->seen));
        json_set(record, "launch", json_optional(one->launch));
        json_append(list, record);
    }
    return list;
}

static json *reasoned(const struct core_record *member, const char *reason)
{
    json *record = json_record();
    json_set(record, "member", member_record(member));
    json_set(record, "reason", json_text(reason));
    return record;
}

void triage_json(struct document *document, const struct triage *triage)
{
    static const char *const kinds[] = {"faulted", "odd_one_out", "same_gpu", "cut", "missing"};
    static const char *const sources[] = {NULL, "notes", "file_name", "mixed"};
    document_add(document, "summary", json_text(triage->headline));
    document_add(document, "conclusion", json_text(triage->conclusion));
    document_add(document, "cores", json_count(triage->cores));
    document_add(document, "rank_source", json_text(sources[triage->rank_sources >> 1]));
    document_begin_list(document, "buckets");
    for (size_t i = 0; i < triage->buckets.count; i++)
        document_add_item(document, bucket_record(triage, &triage->buckets.items[i]));
    document_add(document, "new_signatures", names_record(&triage->new_signatures));
    document_begin_list(document, "jobs");
    for (size_t i = 0; i < triage->jobs.count; i++)
        document_add_item(document, job_record(&triage->jobs.items[i]));
    document_begin_list(document, "suspects");
    for (size_t i = 0; i < triage->suspects.count; i++) {
        json *record = reasoned(triage->suspects.items[i].record, triage->suspects.items[i].reason);
        json_set(record, "kind", json_text(kinds[triage->suspects.items[i].kind]));
        json_set(record, "job", json_count(triage->suspects.items[i].job));
        json_set(record, "evidence", evidence_record(&triage->suspects.items[i]));
        document_add_item(document, record);
    }
    document_begin_list(document, "unreadable");
    for (size_t i = 0; i < triage->unreadable.count; i++)
        document_add_item(document,
                          reasoned(triage->unreadable.items[i], triage->unreadable.items[i]->problem));
}

import { compareStrings, type Dict, isDict, type Value } from '@tahini/entity';
import { type Analysis, millisecondsOf, type SongFile, type SongSample } from './analysis';
import { dataFilesOf, suffixOf } from './file-kinds';

type Fields = Record<string, Value | undefined>;

/** Keys of an analysis that are not passed on as they are. */
const READ_KEYS = new Set([
  ...['songServerId', 'studyId', 'files', 'samples', '$repository', 'analysisId', 'analysisState'],
  ...['analysisType', 'experiment', 'updatedAt', 'publishedAt', 'firstPublishedAt'],
]);

const dictOf = (value: Value | undefined): Dict => (isDict(value) ? value : {});

/** At the top of an entity such keys are the hub's, and `_deleted` would remove the document. */
const withoutReserved = (dict: Dict): Dict =>
  Object.fromEntries(Object.entries(dict).filter(([name]) => !name.startsWith('_')));

/** The items of each id, in the order of the ids. */
function groupsOf<Item>(items: readonly Item[], idOf: (item: Item) => string): Item[][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) if (!groups.get(idOf(item))?.push(item)) groups.set(idOf(item), [item]);
  return [...groups].sort(([a], [b]) => compareStrings(a, b)).map(([, group]) => group);
}

const filesOf = ({ files }: Analysis): SongFile[] =>
  groupsOf(files ?? [], ({ objectId }) => objectId).map(([file]) => file!);

/** Builds the documents of an analysis. */
export class Documents {
  /** `spell` gives the name of each fixed field. What SONG's users have added keeps its spelling. */
  constructor(private readonly spell: (name: string) => string = (name) => name) {}

  ofAnalysis(analysis: Analysis, repository: Value): Dict {
    const fields = {
      study_id: analysis.studyId,
      donors: this.donors(analysis),
      repositories: [repository],
      files: filesOf(analysis).map((file) => this.listedFile(file)),
    };
    return this.part(fields, this.header(analysis));
  }

  /** One for each data file. */
  ofFiles(analysis: Analysis, repository: Value): [id: string, document: Dict][] {
    const [header, donors] = [this.header(analysis), this.donors(analysis)];
    return dataFilesOf(filesOf(analysis)).map(({ file, index }) => {
      const fields = {
        object_id: file.objectId,
        study_id: file.studyId ?? analysis.studyId,
        data_type: file.dataType,
        file_type: file.fileType,
        file_access: file.fileAccess,
        analysis: header,
        file: this.storedFile(file, { index_file: index && this.indexFile(index) }),
        donors,
        repositories: [repository],
      };
      return [file.objectId, withoutReserved(this.part(fields, file.info))];
    });
  }

  /** A fixed field wins over an added one of the same name, and is null if it is missing. */
  private part(fields: Fields, added?: Value): Dict {
    const part = { ...dictOf(added) };
    for (const name in fields) part[this.spell(name)] = fields[name] ?? null;
    return part;
  }

  private header(analysis: Analysis): Dict {
    const { name, version } = dictOf(analysis.analysisType);
    const dynamic = Object.entries(withoutReserved(analysis)).filter(([key]) => !READ_KEYS.has(key));
    const fields = {
      analysis_id: analysis.analysisId,
      analysis_state: analysis.analysisState,
      analysis_type: name,
      analysis_version: typeof version === 'string' && /^\d{1,15}$/.test(version) ? Number(version) : version,
      experiment: analysis.experiment,
      updated_at: millisecondsOf(analysis.updatedAt),
      published_at: millisecondsOf(analysis.publishedAt),
      first_published_at: millisecondsOf(analysis.firstPublishedAt),
    };
    return this.part(fields, Object.fromEntries(dynamic));
  }

  private storedFile(file: SongFile, more: Fields): Dict {
    const { fileName: name, fileSize: size, fileMd5sum: md5sum, dataType: data_type, info } = file;
    return this.part({ name, size, md5sum, data_type, ...more }, info);
  }

  private indexFile(file: SongFile): Dict {
    return this.storedFile(file, {
      object_id: file.objectId,
      file_type: suffixOf(file.fileName).toUpperCase(),
    });
  }

  private listedFile(file: SongFile): Dict {
    const fields = {
      object_id: file.objectId,
      name: file.fileName,
      size: file.fileSize,
      md5_sum: file.fileMd5sum,
      file_type: file.fileType,
      file_access: file.fileAccess,
      data_type: file.dataType,
    };
    return this.part(fields, file.info);
  }

  /** SONG lists samples, each with its specimen and donor. Documents have it the other way round. */
  private donors({ samples }: Analysis): Dict[] {
    const distinct = groupsOf(samples ?? [], ({ sampleId }) => sampleId).map(([sample]) => sample!);
    return groupsOf(distinct, ({ donor }) => donor.donorId).map((own) => {
      const { donorId: donor_id, submitterDonorId: submitter_donor_id, gender, info } = own[0]!.donor;
      const specimens = groupsOf(own, ({ specimen }) => specimen.specimenId).map((each) =>
        this.specimen(each),
      );
      return this.part({ donor_id, submitter_donor_id, gender, specimens }, info);
    });
  }

  private specimen(samples: SongSample[]): Dict {
    const { specimen } = samples[0]!;
    const fields = {
      specimen_id: specimen.specimenId,
      submitter_specimen_id: specimen.submitterSpecimenId,
      specimen_type: specimen.specimenType,
      specimen_tissue_source: specimen.specimenTissueSource,
      tumour_normal_designation: specimen.tumourNormalDesignation,
      samples: samples.map((sample) => this.sample(sample)),
    };
    // Only here does Maestro leave a missing value out.
    const given = Object.entries(fields).filter(([, value]) => value !== undefined && value !== null);
    return this.part(Object.fromEntries(given), specimen.info);
  }

  private sample(sample: SongSample): Dict {
    const fields = {
      sample_id: sample.sampleId,
      submitter_sample_id: sample.submitterSampleId,
      sample_type: sample.sampleType,
      matched_normal_submitter_sample_id: sample.matchedNormalSubmitterSampleId,
    };
    return this.part(fields, sample.info);
  }
}

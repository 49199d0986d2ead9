import { PasswordInput, SegmentedControl, SimpleGrid, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { useSubmit } from '../../api/use-submit';
import { CopyIconButton } from '../../design/buttons';
import { Dialog } from '../../design/dialog';
import { needed } from '../../design/fields';
import { Notice } from '../../design/notice';
import { freeId } from '../editor/free-id';

export const ProviderFields = graphql(`
  fragment LoginProvider on LoginProvider {
    id
    name
    kind
    issuer
    clientId
    domains
  }
`);
export type Provider = ResultOf<typeof ProviderFields>;

const SaveProvider = graphql(`
  mutation SaveLoginProvider(
    $id: ID!
    $name: String!
    $kind: ProviderKind!
    $issuer: String
    $tenant: String
    $clientId: String!
    $clientSecret: String
    $domains: [String!]!
  ) {
    saveLoginProvider(
      id: $id
      name: $name
      kind: $kind
      issuer: $issuer
      tenant: $tenant
      clientId: $clientId
      clientSecret: $clientSecret
      domains: $domains
    ) {
      id
    }
  }
`);

const kinds: Record<Provider['kind'], { label: string; advice: string }> = {
  GOOGLE: { label: 'Google', advice: 'In Google’s console, create an OAuth client for a web application.' },
  MICROSOFT: {
    label: 'Microsoft',
    advice:
      'In Entra ID, register a web app, and add the optional ID token claims email and xms_edov. Without xms_edov, no address counts as verified.',
  },
  OTHER: {
    label: 'Other',
    advice:
      'Whoever runs the provider can log in as any address that it calls verified, an administrator’s too. Name domains to narrow that.',
  },
};

const stemOf = (name: string): string =>
  name
    .toLowerCase()
    .match(/[a-z\d]+/g)
    ?.join('-')
    .slice(0, 36) ?? 'provider';

interface ProviderDialogProps {
  hubUrl: string;
  taken: string[];
  provider?: Provider;
  onClose: () => void;
}

export function ProviderDialog({ hubUrl, taken, provider, onClose }: ProviderDialogProps): ReactNode {
  const [kind, setKind] = useState(provider?.kind ?? 'GOOGLE');
  const [typedName, setName] = useState(provider?.name);
  const [others] = useState(taken);
  const { submit, error } = useSubmit(SaveProvider);
  const name = typedName ?? (kind === 'OTHER' ? '' : kinds[kind].label);
  const id = provider?.id ?? freeId(stemOf(name), others);
  const redirectUri = `${hubUrl}/api/auth/providers/${id}/callback`;
  const fixed = { ...needed, readOnly: Boolean(provider) };

  return (
    <Dialog
      isWide
      title={provider ? `Edit ${provider.name}` : 'Add a provider'}
      confirm="Save provider"
      error={error}
      onClose={onClose}
      onConfirm={({ issuer, tenant, clientId = '', clientSecret, domains = '' }) =>
        submit({
          id,
          name,
          kind,
          issuer,
          tenant,
          clientId,
          clientSecret,
          domains: domains.match(/[^\s,;]+/g) ?? [],
        })
      }
    >
      {!provider && (
        <SegmentedControl
          aria-label="Kind"
          value={kind}
          data={Object.entries(kinds).map(([value, { label }]) => ({ value, label }))}
          onChange={(value) => setKind(value as Provider['kind'])}
        />
      )}
      <Notice tone="busy">{kinds[kind].advice}</Notice>
      <TextInput
        label="Name on the login page"
        value={name}
        onChange={({ target }) => setName(target.value)}
        {...needed}
      />
      <TextInput
        label="Redirect URI"
        description="Give this to the provider."
        value={redirectUri}
        readOnly
        rightSection={<CopyIconButton text={redirectUri} label="Copy the redirect URI" />}
      />
      {kind === 'OTHER' && (
        <TextInput
          name="issuer"
          label="Issuer"
          placeholder="https://login.example.org"
          defaultValue={provider?.issuer}
          {...fixed}
        />
      )}
      {kind === 'MICROSOFT' && (
        <TextInput
          name="tenant"
          label="Tenant"
          description="The directory’s ID, or “organizations” or “common” for any."
          defaultValue={provider?.issuer.split('/')[3]}
          {...fixed}
        />
      )}
      <SimpleGrid cols={2}>
        <TextInput name="clientId" label="Client ID" defaultValue={provider?.clientId} {...needed} />
        <PasswordInput
          name="clientSecret"
          label="Client secret"
          placeholder={provider && 'Unchanged'}
          {...needed}
          required={!provider}
          autoComplete="new-password"
        />
      </SimpleGrid>
      <TextInput
        name="domains"
        label="Domains"
        description="If you name any, only verified addresses in them get in."
        placeholder="example.org, example.com"
        defaultValue={provider?.domains.join(', ')}
      />
    </Dialog>
  );
}

// A group's state and members, whichever protocol it speaks.
import type { ClassicMember, Description, TopicPartition } from '../../generated/groups.js';
import { logModule } from '../../log/module.js';
import { AdminError, answered, asFailure, checkCode, unlessUnsupported } from '../errors.js';
import { fetchMetadata } from '../lookup.js';
import type { Broker } from '../network/address.js';
import type { Operation } from '../operation.js';

const GROUP_ID_NOT_FOUND = 69;
const LISTING_MS = 3000;

type Describer = (operation: Operation, coordinator: Broker, group: string) => Promise<Description | null>;

/** Null if the coordinator has no such group. Each API knows only the groups of its own protocol. */
export async function describeGroup(
  operation: Operation,
  coordinator: Broker,
  group: string,
): Promise<Description | null> {
  for (const describe of [describeClassic, describeConsumer, describeStreams]) {
    const description = await describe(operation, coordinator, group).catch(unlessUnsupported);
    if (description) return description;
  }
  return null;
}

function found<T extends { errorCode: number; errorMessage: string | null; groupState: string }>(
  groups: T[],
  coordinator: Broker,
  group: string,
): T | null {
  const it = answered(groups.at(0), coordinator, `the group "${group}"`);
  if (it.errorCode === GROUP_ID_NOT_FOUND) return null;
  checkCode(it.errorCode, `${coordinator.label} did not describe the group "${group}"`, it.errorMessage);
  return it.groupState === 'Dead' ? null : it;
}

const describeClassic: Describer = async (operation, coordinator, group) => {
  const { groups } = await operation.send(coordinator, 'DescribeGroups', { groups: [group] });
  const it = found(groups, coordinator, group);
  if (!it) return null;
  const read = it.members.map(
    ({ memberMetadata, memberAssignment }): ClassicMember =>
      logModule.exports.classicMember(it.protocolType, it.protocolData, memberMetadata, memberAssignment),
  );
  return {
    groupType: 'classic',
    state: it.groupState,
    hasAssignments: read.every(({ partitions }) => partitions !== null),
    members: it.members.map(({ memberId, groupInstanceId, clientId, clientHost }, index) => ({
      memberId,
      instanceId: groupInstanceId,
      clientId,
      host: clientHost,
      processId: read[index].processId,
      partitions: read[index].partitions ?? [],
    })),
  };
};

const describeConsumer: Describer = async (operation, coordinator, group) => {
  const { groups } = await operation.send(coordinator, 'ConsumerGroupDescribe', { groupIds: [group] });
  const it = found(groups, coordinator, group);
  if (!it) return null;
  return {
    groupType: 'consumer',
    state: it.groupState,
    hasAssignments: true,
    members: it.members.map(({ memberId, instanceId, clientId, clientHost, assignment }) => ({
      memberId,
      instanceId,
      clientId,
      host: clientHost,
      processId: null,
      partitions: assignment.topicPartitions.flatMap(({ topicName, partitions }) =>
        partitions.map((partition) => ({ topic: topicName, partition })),
      ),
    })),
  };
};

const describeStreams: Describer = async (operation, coordinator, group) => {
  const { groups } = await operation.send(coordinator, 'StreamsGroupDescribe', { groupIds: [group] });
  const it = found(groups, coordinator, group);
  if (!it) return null;
  const topology = it.topology?.subtopologies?.map(
    ({ subtopologyId, sourceTopics, repartitionSourceTopics }) => ({
      subtopologyId,
      topics: [...sourceTopics, ...repartitionSourceTopics.map(({ name }) => name)],
    }),
  );
  return {
    groupType: 'streams',
    state: it.groupState,
    hasAssignments: topology !== undefined,
    members: it.members.map(({ memberId, instanceId, clientId, clientHost, processId, assignment }) => ({
      memberId,
      instanceId,
      clientId,
      host: clientHost,
      processId,
      partitions: logModule.exports.taskPartitions(
        topology ?? [],
        assignment.activeTasks,
      ) as TopicPartition[],
    })),
  };
};

/** The groups that brokers list for this user, as far as they answer at once. */
export function listGroups(operation: Operation): Promise<{ groupId: string; groupType: string }[]> {
  const list = async (brief: Operation) => {
    const { brokers } = await fetchMetadata(brief, []);
    const answers = Array.from(brokers.values(), (broker) =>
      brief.send(broker, 'ListGroups', {}).catch(asFailure),
    );
    return (await Promise.all(answers)).flatMap((it) => (it instanceof AdminError ? [] : it.groups));
  };
  return operation.within(LISTING_MS, list).catch((error) => {
    asFailure(error);
    return [];
  });
}
